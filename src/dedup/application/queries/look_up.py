"""Finds the customer whom a person would join. Nothing is stored."""

import attrs

from dedup.application.intake.hashing import holds_hashes
from dedup.application.intake.screening import require_types, screen
from dedup.application.ports.store import UnitOfWork
from dedup.application.reader import Reader
from dedup.application.stages.candidates import customers_behind
from dedup.application.stages.neighbourhood import Neighbourhood
from dedup.domain.errors import BadInput
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.lifecycle.settlement import Part
from dedup.domain.matching.incomplete import Incomplete, incomplete_people
from dedup.domain.matching.rules import (
    FITS_TWO_PEOPLE,
    RULES,
    SAME_IDENTIFIER,
    SAME_KEY_FIELDS,
    TWO_LDE_IDS,
    Rule,
    Verdict,
    verdict_of,
)
from dedup.domain.matching.snapshots import SnapshotFactory
from dedup.domain.matching.spellings import Spelling, by_identity
from dedup.domain.model.links import OrderLink, Snapshot, age_of
from dedup.domain.model.orders import LinkKey, Order, Person
from dedup.domain.phrases import phrase

# No stored link has this key, since an id is never empty.
_ASKED = LinkKey("", "")


@attrs.frozen
class Lookup:
    """The customer whom a person would join. With none, the verdict is `different`."""

    customer_id: int | None
    verdict: Verdict
    rule: str | None
    # The live orders that the customer is on.
    orders: int


def look_up(reader: Reader, person: Person) -> Lookup:
    order = Order("asked", [attrs.evolve(person, id="asked")])
    require_types(order, reader.matcher.identifiers)
    now, screened = reader.clock(), screen(order, reader.matcher.identifiers)
    assert isinstance(screened.order, Order)
    people = screened.order.people
    snapshots, skipped = SnapshotFactory(reader.matcher, now.date()).identify(people)
    (incomplete,) = incomplete_people(people, (), reader.matcher, now.date())
    reasons = list(screened.forced_skips.values())
    if not (incomplete.says_enough and incomplete.support_keys()):
        reasons += [reason for _, reason in skipped]
    if reasons:
        raise BadInput(
            phrase(
                "too_little_to_look_up",
                "This person cannot be identified ({reason}). Give their names, gender and birth "
                "date, or their names and a phone or an e-mail.",
                reason=reasons[0],
            )
        )
    with reader.reading() as uow:
        if holds_hashes(screened.order):
            # Under another key, the person's own PESEL would part them from their customer.
            reader.require_the_key(uow)
        if snapshots:
            return place(uow, reader, snapshots[0])
        return _place_incomplete(uow, reader, incomplete)


def _place_incomplete(uow: UnitOfWork, reader: Reader, person: Incomplete) -> Lookup:
    """Answer as if attaching them. That is never certain, since a key field is unknown."""
    (customer_id,) = customers_behind(uow, reader.matcher, [person])
    if customer_id is None:
        return Lookup(None, Verdict.DIFFERENT, None, 0)
    links = uow.customers.get_many([customer_id])[customer_id].links
    return Lookup(customer_id, Verdict.PROBABLE, "only_fit", len({key.order_id for key in links}))


def place(uow: UnitOfWork, reader: Reader, snapshot: Snapshot) -> Lookup:
    now = reader.clock()
    asked = OrderLink(_ASKED, snapshot, now, now)
    near = Neighbourhood(uow, reader.matcher, LinkChanges(arrived=[asked])).part()
    group = next(found for found in near.group(reader.matcher).groups if asked in found.links)
    others = [link for link in group.links if link is not asked]
    if not others:
        return Lookup(None, Verdict.DIFFERENT, None, 0)
    if alike := [link for link in others if link.snapshot.identity == snapshot.identity]:
        partner = min(alike, key=age_of)
        rule = _rule_for_known_spelling(asked, others, near, reader)
    else:
        # Its key is the least, so it comes first in each of its pairs.
        joins = [join for join in group.joins if join.a == _ASKED]
        join = min(joins, key=lambda join: RULES[join.rule].doubt)
        doubts = [doubt.rule for doubt in group.doubts if (doubt.a, doubt.b) == (join.a, join.b)]
        partner = next(link for link in others if link.key == join.b)
        rule = RULES[doubts[0] if doubts else join.rule]
    orders = {link.key.order_id for link in others if link.customer_id == partner.customer_id}
    return Lookup(partner.customer_id, verdict_of(rule), rule.name, len(orders))


def _rule_for_known_spelling(
    asked: OrderLink, joined: list[OrderLink], near: Part, reader: Reader
) -> Rule:
    identity = asked.snapshot.identity
    own, theirs = Spelling(identity, [asked]), Spelling(identity, joined)
    fields = reader.matcher.comparer.compare(identity, identity)
    known = reader.matcher.context_of(own, theirs, fields, near.overused_keys)
    if known.same_exclusive:
        return SAME_IDENTIFIER
    if known.two_lde_ids:
        return TWO_LDE_IDS
    # Namesakes born on one day, whom an operator or their accounts have told apart.
    holders = {link.customer_id for link in by_identity(near.links)[identity]} - {None}
    unsure = len(holders) > 1 and not (known.support or known.same_lde_id or known.same_personal)
    return FITS_TWO_PEOPLE if unsure else SAME_KEY_FIELDS
