"""Scores the matching: against a labelled sample, or against an identifier that it cannot see."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import attrs

from dedup.application.queries.listing import Listing
from dedup.application.reader import Reader
from dedup.domain.errors import BadInput
from dedup.domain.matching.accuracy import Accuracy, Placed, WrongRow, measure, wrong_rows
from dedup.domain.matching.blocking import Blocks, is_overused
from dedup.domain.matching.grouping import group_links
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.pair_search import misplaced_in
from dedup.domain.matching.snapshots import SnapshotFactory
from dedup.domain.model.identifiers import LDE_ID
from dedup.domain.model.links import OrderLink
from dedup.domain.model.orders import LinkKey, Person
from dedup.domain.phrases import phrase


@attrs.frozen
class Evaluation:
    """A score, with the rows that lower it and what it could not see."""

    accuracy: Accuracy
    # Every labelled row of each person who is split or mixed.
    errors: tuple[WrongRow, ...] = attrs.field(repr=False)
    # Rows that have a customer but no label. No error on them is seen.
    rows_without_label: int
    # People with several labelled rows. Only they can be seen to be split.
    people_seen_twice: int


def against_labels(reader: Reader, truth: Mapping[LinkKey, str]) -> Evaluation:
    """Score the stored customers. `truth` names the true person on each labelled row."""
    placed = {
        LinkKey(row.order_id, row.order_person_id): Placed(
            row.customer_id, row.customer_id, row.needs_review
        )
        for row in Listing(reader).export()
        if row.customer_id is not None
    }
    return _evaluation(truth, placed)


def against_identifier(reader: Reader, name: str) -> Evaluation:
    """Group everyone again without an identifier, and score that by it. Nothing is stored.

    Operators' decisions are left out too, so that the score is the rules' own.
    """
    matcher = reader.matcher
    _require_a_label(name, matcher)
    with reader.reading(long_running=True) as uow:
        reader.require_rules(uow)
        links, skipped = list(uow.links.all()), list(uow.skipped.all())
    people: dict[str, list[Person]] = defaultdict(list)
    for link in links:
        people[link.key.order_id].append(_without(name, link.snapshot.person))
    for record in skipped:
        people[record.key.order_id].append(_without(name, record.person))
    unseeing = _identified_again(links, people, SnapshotFactory(matcher, reader.clock().date()))
    placed = {
        link.key: Placed(number, link.customer_id or 0, bool(group.doubts))
        for number, group in enumerate(group_links(list(unseeing), [], matcher).groups, 1)
        for link in group.links
    }
    return _evaluation(_labels(name, links, matcher), placed)


def _evaluation(truth: Mapping[LinkKey, str], placed: Mapping[LinkKey, Placed]) -> Evaluation:
    rows_of = Counter(person for key, person in truth.items() if key in placed)
    return Evaluation(
        measure(truth, placed),
        tuple(wrong_rows(truth, placed)),
        rows_without_label=len(placed) - rows_of.total(),
        people_seen_twice=sum(rows > 1 for rows in rows_of.values()),
    )


def _require_a_label(name: str, matcher: Matcher) -> None:
    known = matcher.identifiers.by_name
    usable = [label for label in known if known[label].kind != "shared"]
    if name not in usable:
        raise BadInput(
            phrase(
                "not_a_label",
                "Only an identifier that names one person can be a label. Choose from {names}.",
                names=", ".join(usable),
            )
        )


def _without(name: str, person: Person) -> Person:
    if name == LDE_ID:
        return attrs.evolve(person, lde_id=None) if person.lde_id else person
    if not person.identifiers:
        return person
    others = {other: text for other, text in person.identifiers.items() if other != name}
    return attrs.evolve(person, identifiers=others)


def _identified_again(
    links: Iterable[OrderLink], people: Mapping[str, Sequence[Person]], snapshots: SnapshotFactory
) -> Iterator[OrderLink]:
    """Someone whose birth date only the hidden number gave is left out."""
    stored = {link.key: link for link in links}
    for order_id, on_it in people.items():
        for snapshot in snapshots.identify(on_it)[0]:
            if link := stored.get(LinkKey(order_id, snapshot.person.id)):
                dated = snapshot._replace(ordered_on=link.snapshot.ordered_on)
                yield link._replace(snapshot=dated)


def _labels(name: str, links: Sequence[OrderLink], matcher: Matcher) -> dict[LinkKey, str]:
    """Label each link on which the identifier counts. A label is a plain number, not the hash."""
    prefix = matcher.identifiers.key_of(name, "")
    holders = [
        (link, key)
        for link in links
        for key in link.snapshot.identifier_keys
        if key.startswith(prefix)
    ]
    holding = [link for link, _ in holders]
    blocks = Blocks(holding, matcher.keys.of_each(holding))
    overused = {key for key, identities in blocks.shared.items() if is_overused(identities)}
    misplaced = misplaced_in(blocks, matcher, overused)
    numbers: dict[str, int] = {}
    return {
        link.key: str(numbers.setdefault(key, len(numbers) + 1))
        for link, key in holders
        if key not in overused and key not in misplaced.get(link.snapshot.identity, ())
    }
