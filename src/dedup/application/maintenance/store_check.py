"""Regroups the store without writing, and says where it differs from the result."""

from collections.abc import Collection, Iterable, Iterator
from functools import partial

import attrs

from dedup.application.bulk.parts import PackedPart, Parts
from dedup.application.maintenance.damage import (
    broken_redirects,
    customers_without_links,
    ids_in_use,
    pages_of,
)
from dedup.application.ports.bulk import LinkPage
from dedup.application.ports.store import UnitOfWork
from dedup.application.ports.workbench import Workbench
from dedup.application.reader import Reader
from dedup.application.stages.attaching import orders_with_skipped, wrongly_attached
from dedup.domain.matching.blocking import Blocks
from dedup.domain.matching.grouping import group_links
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import Join
from dedup.domain.model.orders import LinkKey


@attrs.define
class _Findings:
    """What the regrouping of some parts found."""

    without_customer: list[LinkKey] = attrs.field(factory=list)
    wrong_groups: set[int] = attrs.field(factory=set)
    wrong_profiles: list[int] = attrs.field(factory=list)
    suggestions: set[Join] = attrs.field(factory=set)
    key_checksum: int = 0

    def add(self, other: "_Findings") -> None:
        self.without_customer += other.without_customer
        self.wrong_groups |= other.wrong_groups
        self.wrong_profiles += other.wrong_profiles
        self.suggestions |= other.suggestions
        self.key_checksum += other.key_checksum


def damage_in(
    uow: UnitOfWork, reader: Reader, bench: Workbench
) -> Iterator[tuple[str, Iterable[object], str]]:
    """Yield each kind of damage with its culprits, of whom there may be none, and its sentence."""
    parts, found, strays = Parts(uow, reader.matcher, bench), _Findings(), list[LinkKey]()

    def not_live(order_ids: Collection[str]) -> set[str]:
        records = uow.orders.get_many(order_ids).values()
        return set(order_ids) - {record.id for record in records if record.sale}

    def find_strays(page: LinkPage) -> None:
        strays.extend(link.key for link in uow.links.of_orders(not_live(page.order_ids)))

    parts.add_stored(find_strays)
    for order_ids in pages_of(orders_with_skipped(uow)):
        strays.extend(skipped.key for skipped in uow.skipped.of_orders(not_live(order_ids)))
    for findings in bench.run(partial(_examine, part) for part in parts):
        found.add(findings)
    state = uow.state.get()
    unexpected = found.suggestions.symmetric_difference(uow.suggestions.likeliest(0, None))
    yield (
        "other_rules",
        [state.rules] if reader.rebuild_due(uow) else [],
        "The store was grouped under other rules.",
    )
    yield "link_without_customer", found.without_customer, "Links whose customer is missing."
    yield "customer_without_link", customers_without_links(uow, parts), "Customers with no link."
    yield "link_without_order", strays, "People on orders that are not live."
    yield (
        "broken_redirect",
        (old.id for old in broken_redirects(uow)),
        "Retired ids that lead nowhere, or are in use.",
    )
    yield (
        "id_not_issued",
        (number for number in ids_in_use(uow) if number > state.last_customer_id),
        "Ids that the store could give out again.",
    )
    yield "wrong_group", found.wrong_groups, "Customers that a regrouping changes."
    yield (
        "wrong_attachment",
        wrongly_attached(uow, reader),
        "Incomplete people who are not attached as the rules say.",
    )
    yield "wrong_profile", found.wrong_profiles, "Profiles that differ from their links."
    yield (
        "wrong_suggestion",
        (f"{pair.a} {pair.b}" for pair in unexpected),
        "Possible duplicates that are missing or outdated.",
    )
    yield (
        "wrong_index",
        [] if uow.bulk.key_checksum() == found.key_checksum else ["keys"],
        "The key index is wrong.",
    )
    yield (
        "wrong_search_index",
        [] if uow.search_index.is_current() else ["terms"],
        "The search index is wrong.",
    )


def _examine(packed: PackedPart) -> _Findings:
    part, matcher, packer = packed.unpack(), packed.packing.matcher, packed.packing.packer
    customers, blocks = part.before.customers, Blocks(part.links, matcher.keys)
    found = _Findings(key_checksum=packer.key_checksum(packer.key_rows(blocks.keys)))
    docket = part.before.docket
    grouping = group_links(
        blocks, docket.decisions, matcher, packed.overused_keys, docket.members()
    )
    found.suggestions.update(grouping.suggestions)
    found.without_customer += [link.key for link in part.links if link.customer_id not in customers]
    seen = set[int]()
    for group in grouping.groups:
        ids = {link.customer_id or 0 for link in group.links}
        if len(ids) > 1 or ids & seen:
            found.wrong_groups |= ids
        elif (stored := customers.get(min(ids))) and stored != Customer.from_links(
            stored.id, group.links, group.doubts, group.rivals
        ):
            found.wrong_profiles.append(stored.id)
        seen |= ids
    return found
