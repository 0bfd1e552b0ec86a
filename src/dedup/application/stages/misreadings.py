"""Notices a file or a source in which nobody can be identified because a column is misread."""

from collections.abc import Iterable

from dedup.application.summary import Summary
from dedup.domain.model.orders import SOLD, IncomingOrder, Order, Person
from dedup.domain.normalisation.normaliser import Normaliser

# Up to this many may be typos.
_MOST_TYPOS = 10


def count_skipped(summary: Summary, person: Person, reason: str) -> None:
    """Count a skipped person, and each key field that is filled in but of no use."""
    summary.skipped += 1
    summary.unusable_genders += bool(person.gender and "gender" in reason)
    summary.unusable_birth_dates += bool(person.birth_date and "birth date" in reason)


def misreadings_in_file(
    name: str, orders: Iterable[IncomingOrder], normaliser: Normaliser, today: str
) -> tuple[str, ...]:
    """Say why nobody in a file can be identified. What the store already holds plays no part."""
    found = Summary()
    for order in orders:
        for person in order.people if isinstance(order, Order) and order.status == SOLD else ():
            reason = normaliser.identity(person, today)
            if not isinstance(reason, str):
                return ()
            count_skipped(found, person, reason)
    return _causes(
        name,
        found,
        for_genders="Write M, K or F, and import it again.",
        for_birth_dates="Give --date-format or correct them, and import it again.",
    )


def misreadings_in_source(run: Summary) -> tuple[str, ...]:
    """Say why a run over the source identified nobody."""
    if run.new or run.changed or run.already_processed:
        return ()
    return _causes(
        "the source",
        run,
        for_genders="List the codes under [source.genders], and run `dedup reconcile`.",
        for_birth_dates="Have the source give dates such as 1985-03-15, and run `dedup reconcile`.",
    )


def _causes(name: str, found: Summary, for_genders: str, for_birth_dates: str) -> tuple[str, ...]:
    genders, birth_dates = found.unusable_genders, found.unusable_birth_dates
    if min(found.skipped, genders + birth_dates) <= _MOST_TYPOS:
        return ()
    causes = (
        (genders, "a gender code that is not known", for_genders),
        (birth_dates, "a birth date that cannot be read or is a placeholder", for_birth_dates),
    )
    return tuple(
        f"Nobody was identified in {name}: {count:,} of {found.skipped:,} people have {cause}. "
        + remedy
        for count, cause, remedy in causes
        if count
    )
