"""Commands that explain and score the matching."""

from pathlib import Path

import attrs
import click

from dedup.entrypoints.cli import options
from dedup.entrypoints.cli.output import print_fields, print_json, print_table, say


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
@click.argument("truth", type=Path)
@options.file_options
@options.json_option
def evaluate(truth: Path, as_json: bool) -> None:
    """Score the store against labels: order_id, order_person_id, truth_id."""
    accuracy = options.connect().evaluate(truth)
    if not accuracy.rows:
        raise click.ClickException("No labelled row is in the store. Import the sample first.")
    (print_json if as_json else print_fields)(accuracy)


COMMANDS = (
    why,
    evaluate,
)
