"""Notices a source whose mapping is plainly wrong."""

from dedup.application.ports.source import OrderSource
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.misfits import SAMPLE_ORDERS, misfits
from dedup.domain.phrases import Phrase, phrase


def implausibility(name: str, source: OrderSource, matcher: Matcher) -> Phrase | None:
    """Say so if the people on a source's first orders are in the wrong fields."""
    order_ids = source.ids_after(None, SAMPLE_ORDERS)
    if not (order_ids and (found := misfits(source.read(order_ids), matcher))):
        return None
    return phrase(
        "implausible_mapping",
        "The mapping of [{section}] looks wrong: {misfit} Correct it. If the data really "
        "is so, set {section}.trust_mapping = true.",
        section=f"sources.{name}" if name else "source",
        misfit=found[0] if len(found) == 1 else " ".join(found),
    )
