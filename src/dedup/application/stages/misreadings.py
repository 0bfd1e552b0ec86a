"""Notices a file or a source in which nobody can be identified because a column is misread."""

from collections.abc import Iterable, Iterator
from datetime import date

from dedup.application.summary import Summary
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.snapshots import SnapshotFactory
from dedup.domain.model.orders import Order, Person

# Up to this many may be typos.
_MOST_TYPOS = 10


def count_skipped(summary: Summary, person: Person, reason: str) -> None:
    """Count a skipped person, and each key field that is filled in but of no use."""
    summary.skipped += 1
    summary.unusable_genders += bool(person.gender and "gender" in reason)
    summary.unusable_birth_dates += bool(person.birth_date and "birth date" in reason)


def misreadings_in_file(
    name: str, screened: Iterable[Order], matcher: Matcher, today: date
) -> tuple[str, ...]:
    """Say why nobody in a file can be identified. What the store already holds plays no part."""
    found, snapshots = Summary(), SnapshotFactory(matcher, today)
    for order in screened:
        identified, skipped = snapshots.identify(order.people)
        if identified:
            return ()
        for person, reason in skipped:
            count_skipped(found, person, reason)
    return _causes(
        name,
        found,
        for_genders="Write M, K or F, and import it again.",
        for_birth_dates="Give --date-format or correct them, and import it again.",
    )


def noticing_misreadings(source: str, batches: Iterable[Summary]) -> Iterator[Summary]:
    """Pass one source's batches on. If they identified nobody, a last summary says why."""
    run = Summary()
    for summary in batches:
        run += summary
        yield summary
    if run.new or run.changed or run.already_processed:
        return
    section = f"sources.{source}" if source else "source"
    if causes := _causes(
        f"the source {source}".strip(),
        run,
        for_genders=f"List the codes under [{section}.genders], and run `dedup reconcile`.",
        for_birth_dates="Have the source give dates such as 1985-03-15, and run `dedup reconcile`.",
    ):
        yield Summary(misreadings=causes)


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
