"""Commands that explain and score the matching."""

from pathlib import Path
from typing import TYPE_CHECKING

import attrs
import click

from dedup.entrypoints.cli import options
from dedup.entrypoints.cli.export import refuse_a_database, write_rows
from dedup.entrypoints.cli.output import print_fields, print_json, print_table, say

if TYPE_CHECKING:
    from dedup.application.queries.evaluation import Evaluation


@click.command()
@click.argument("keys", metavar="ORDER PERSON ORDER PERSON", nargs=4)
@options.json_option
@options.operator_option
def why(keys: tuple[str, str, str, str], as_json: bool, operator: str) -> None:
    """Explain why two people on orders are, or are not, one customer."""
    from dedup.domain.matching.rules import RULES

    dedup = options.connect()
    found = dedup.why(keys[:2], keys[2:])
    dedup.privacy.record("view", f"links {found.a}, {found.b}", operator=operator)
    if as_json:
        print_json(found)
        return
    say(
        f"{found.a} and {found.b} are {'one customer' if found.same_customer else 'two customers'}."
    )
    say(f"Verdict: {found.verdict}, by the rule {found.rule}. {found.reason}")
    if found.condition:
        say(f"It applies given: {found.condition}.")
    say()
    print_table(
        map(attrs.astuple, found.evidence), ("field", "level", "how", *map(str, (found.a, found.b)))
    )
    if found.path:
        say()
        say("They are joined through others:")
        print_table((f"  {step.a}", step.b, RULES[step.rule].sentence) for step in found.path)
    if conflict := found.kept_apart_by:
        say()
        say(f"Joining them would also join {conflict.a} and {conflict.b}.")
        say(RULES[conflict.rule].sentence)


@click.command()
@click.argument("truth", type=Path, required=False)
@click.option("--by", metavar="IDENTIFIER", help="In place of TRUTH: hide this, and label by it.")
@click.option("--errors", type=Path, metavar="OUT", help="Also write who is split or mixed.")
@options.file_options
@options.json_option
def evaluate(truth: Path | None, by: str | None, errors: Path | None, as_json: bool) -> None:
    """Score the matching against labels (order_id, order_person_id, truth_id), or by PESEL."""
    from dedup.domain.matching.accuracy import WrongRow

    if (truth is None) == (by is None):
        raise click.UsageError("Give either a labelled file, or --by with an identifier's name.")
    if truth and errors and errors.resolve() == truth.resolve():
        raise click.UsageError("--errors would overwrite the labels. Name another file.")
    refuse_a_database(errors, "--errors")
    found = options.connect().evaluate_in_detail(truth, by=by)
    if not found.accuracy.rows:
        raise click.ClickException(
            f"No stored row has a {by} that counts. Import with DEDUP_IDENTIFIER_KEY set."
            if by
            else "No labelled row is in the store. Import the sample first."
        )
    if errors:
        write_rows(WrongRow._fields, found.errors, errors)
    unseen = _left_out(found, by) if by else None
    if as_json:
        print_json(
            attrs.asdict(found.accuracy)
            | {
                "rows_without_label": found.rows_without_label,
                "people_seen_twice": found.people_seen_twice,
            }
            | ({"left_out": unseen} if unseen else {})
        )
        return
    print_fields(found.accuracy)
    if unseen:
        say()
        say(unseen)
    if errors:
        say(f"{errors} lists {len({row.truth_id for row in found.errors}):,} people who are wrong.")


def _left_out(found: "Evaluation", by: str) -> str:
    scored = found.accuracy
    share = found.rows_without_label / (found.rows_without_label + scored.rows)
    return (
        f"This leaves out {found.rows_without_label:,} rows ({share:.0%}) with no {by} that "
        f"counts, and every error on them. Only {found.people_seen_twice:,} of these "
        f"{scored.people:,} people have it on two rows, and so could be seen to be split. "
        "Expect more people to be wrong in the whole store."
    )


COMMANDS = (
    why,
    evaluate,
)
