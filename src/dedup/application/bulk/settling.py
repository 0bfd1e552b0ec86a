"""A worker's task in a large job: settles one part, and packs what is to be written."""

import pickle
from array import array
from collections.abc import Iterable, Mapping, Set
from datetime import UTC, datetime

import attrs

from dedup.application.bulk.parts import PackedPart
from dedup.application.ports.bulk import Row
from dedup.application.stages.stage2 import summary_of
from dedup.application.summary import Summary
from dedup.domain.lifecycle.customer_ids import MergeIds, RetiredId
from dedup.domain.lifecycle.settlement import Part, settle
from dedup.domain.matching.blocking import MatchKeys
from dedup.domain.matching.spellings import by_identity
from dedup.domain.model.decisions import Docket
from dedup.domain.model.links import Identity, Join, OrderLink, age_of
from dedup.domain.search.terms import Entry, entries_of

KeysOf = Mapping[Identity, Set[str]]


@attrs.frozen
class SettledPart:
    """A `Delta`, packed for the writer. A new customer has a negative id until it gives one."""

    # Each new customer's age, and their pickled id and row.
    new_customers: list[tuple[bytes, bytes]]
    changed_customers: list[tuple[int, Row]]
    outdated_customers: list[int]
    # The position of each arrival, and its customer.
    positions: "array[int]"
    customer_ids: "array[int]"
    # The moved links, the events and the notices, pickled. They wait for the ids.
    waiting: bytes
    # Pickled rows, and with `all_keys` their checksum. A rebuild seldom needs to read them.
    gained_keys: bytes
    key_checksum: int
    lost_keys: KeysOf
    gained_terms: list[Entry]
    lost_terms: list[Entry]
    retired: list[RetiredId]
    stranded: list[int]
    # The decisions as they are to be, and as they were. Both are empty if nothing has changed.
    dockets: tuple[Docket, Docket]
    suggestions: list[Join]
    orders: set[str]
    summary: Summary


def settle_part(
    packed: PackedPart, policy: MergeIds, now: datetime, *, all_keys: bool
) -> SettledPart:
    """Group a part. With `all_keys`, every match key counts as gained, and none as lost."""
    (part, positions), matcher, packer = (
        packed.unpack(),
        packed.packing.matcher,
        packed.packing.packer,
    )
    keys = dict(part.blocks.keys)
    gained_keys, lost_keys = (keys, {}) if all_keys else _key_changes(part, keys, matcher.keys)
    # Sorted, so that each page of the index is visited once.
    key_rows = sorted(packer.key_rows(gained_keys.items()))
    delta = settle(part, matcher, policy, now, packed.provisional_ids())
    rows = {customer.id: packer.customer_row(customer) for customer in delta.profiles}
    new_customers = [
        (_age(group.links), pickle.dumps((customer_id, rows.pop(customer_id))))
        for group, customer_id, _ in delta.assignments
        if customer_id < 0
    ]
    terms, old_terms = list(entries_of(delta.profiles)), {*entries_of(delta.outdated_profiles)}
    # The writer announces the new customers itself, in the order of their ids.
    notices = [notice for notice in delta.notices if notice.customer_id > 0]
    return SettledPart(
        new_customers=new_customers,
        changed_customers=list(rows.items()),
        outdated_customers=[customer.id for customer in delta.outdated_profiles],
        positions=array("q", map(positions.__getitem__, delta.arrived)),
        customer_ids=array("q", delta.arrived.values()),
        waiting=pickle.dumps((delta.moved, delta.events, notices)),
        gained_keys=pickle.dumps(key_rows),
        key_checksum=packer.key_checksum(key_rows) if all_keys else 0,
        lost_keys=lost_keys,
        gained_terms=[entry for entry in terms if entry not in old_terms] if old_terms else terms,
        lost_terms=list(old_terms.difference(terms)) if old_terms else [],
        retired=delta.retired,
        stranded=[old.id for old in delta.stranded],
        dockets=(Docket(), Docket())
        if delta.docket == part.docket
        else (delta.docket, part.docket),
        suggestions=list(delta.suggestions),
        orders=delta.orders,
        summary=summary_of(delta, matcher),
    )


def _key_changes(part: Part, now: KeysOf, match_keys: MatchKeys) -> tuple[KeysOf, KeysOf]:
    """Return the keys that each identity has gained, and those that it has lost."""
    outdated, arrived = part.changes.outdated(), {link.key for link in part.changes.arrived}
    stayed = [link for link in part.blocks.links if link.key not in arrived]
    if not (stayed or outdated):
        return now, {}
    links_before, gained, lost = by_identity([*stayed, *outdated]), {}, {}
    for identity in {link.snapshot.identity for link in (*part.changes.arrived, *outdated)}:
        links, after = links_before.get(identity), now.get(identity, frozenset())
        before = match_keys.of(identity, links) if links else set()
        gained[identity] = after - before
        if gone := before.difference(after):
            lost[identity] = gone
    return gained, lost


def _age(links: Iterable[OrderLink]) -> bytes:
    """Give bytes that sort groups as `age_of` sorts their oldest links."""
    since, key = min(map(age_of, links))
    return "\0".join([since.astimezone(UTC).isoformat(timespec="microseconds"), *key]).encode()
