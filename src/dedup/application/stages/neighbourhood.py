"""Loads the links around a change, until no match leads further."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from dedup.application.ports.store import UnitOfWork
from dedup.domain.comparison.comparer import Comparison
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.lifecycle.settlement import Part
from dedup.domain.lifecycle.traces import sought_by
from dedup.domain.matching.blocking import (
    MOST_CANDIDATES,
    Blocks,
    finds_candidates,
    goes_by_surname,
    is_crowded,
    is_overused,
    is_sieved,
    overuse_of,
    with_like_surnames,
    worth_comparing,
)
from dedup.domain.matching.evidence import are_connected
from dedup.domain.matching.grouping import Grouping, group_links
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.near_misses import Prospect, prospect_of
from dedup.domain.matching.spellings import Spelling, by_identity
from dedup.domain.model.customers import Customer
from dedup.domain.model.decisions import Decision, Docket
from dedup.domain.model.identifiers import NAMING
from dedup.domain.model.links import Identity, OrderLink
from dedup.domain.model.orders import LinkKey
from dedup.domain.normalisation.memo import Memo

# How two identities compare, and whether they met under an overused key.
Pairs = dict[tuple[Identity, Identity], tuple[Comparison, bool]]

# Enough holders to tell an agency, without reading its thousands.
_HOLDER_SAMPLE = 20


class Neighbourhood:
    """The store as it is with the changes applied. Grouping it equals grouping everything."""

    def __init__(self, uow: UnitOfWork, matcher: Matcher, changes: LinkChanges) -> None:
        self._uow, self._matcher, self._changes = uow, matcher, changes
        self.links = {link.key: link for link in changes.arrived}
        self.customers: dict[int, Customer] = {}
        self.docket = Docket()
        self.overused_keys: set[str] = set()
        self._outdated = [*changes.replaced, *(departure.link for departure in changes.departed)]
        self._outdated_of = by_identity(self._outdated)
        self._known_keys = {link.key for link in self._outdated} | self.links.keys()
        self._links_of: dict[Identity, list[OrderLink]] = defaultdict(list)
        self._links_of.update(by_identity(changes.arrived))
        self._loaded: set[Identity] = set()
        # The links of every identity that was read, if only to see whether it belongs here.
        self._stored: dict[Identity, list[OrderLink]] = {}
        self._orders: set[str] = set()
        # The links that may be a decided person's, on an order that the decision does not know.
        self._unsought = changes.arrived
        # The keys that an identity has now or had before, once they have been worked out.
        self._keys_ever: dict[Identity, set[str]] = {}
        # Empty for a key that finds no candidates.
        self._holders: dict[str, list[Identity]] = {}
        self._gained: dict[str, set[Identity]] = defaultdict(set)
        self._lost: dict[str, set[Identity]] = defaultdict(set)

    def load(self, *, storing: bool) -> None:
        """Load the links. With `storing`, also bring the key index up to date."""
        touched = {link.snapshot.identity for link in (*self.links.values(), *self._outdated)}
        stored = self._load_identities(touched)
        if storing:
            self._reindex(touched, by_identity(stored))
        fresh = [*self.links.values(), *self._outdated]
        wanted = set(self._changes.revisit)
        frontier = touched
        while fresh or wanted or frontier:
            wanted |= self._bound_to(fresh)
            found, unsure = self._candidates(frontier)
            fresh = self._add(self._uow.links.get_many(wanted - self._known_keys).values())
            wanted = set()
            found.update(link.snapshot.identity for link in fresh)
            self._read(found.union(other for _, other in unsure))
            found.update(self._connected(unsure))
            frontier = found - self._loaded
            count = len(self.links)
            self._load_identities(frontier)
            fresh += list(self.links.values())[count:]

    def touched_links(self) -> list[OrderLink]:
        """Return the loaded links, and the versions that the changes removed or replaced."""
        return [*self.links.values(), *self._outdated]

    def part(self) -> Part:
        """Return what has been loaded, ready to be settled."""
        left = {departure.link.key.order_id for departure in self._changes.departed}
        return Part(
            Blocks(self.links.values(), self._matcher.keys),
            self._changes,
            self.customers,
            self.docket,
            self._uow.retired_ids.of_orders(left),
            self.overused_keys,
        )

    def group(self, added: Collection[Decision] = ()) -> Grouping:
        """Group the loaded links, with some more decisions than are stored."""
        decisions, members = [*self.docket.decisions, *added], self.docket.members()
        return group_links(
            self.links.values(), decisions, self._matcher, self.overused_keys, members
        )

    def _load_identities(self, identities: Collection[Identity]) -> list[OrderLink]:
        self._loaded.update(identities)
        self._read(identities)
        stored = [link for identity in identities for link in self._stored[identity]]
        self._add(stored)
        return stored

    def _read(self, identities: Iterable[Identity]) -> None:
        unread = {identity for identity in identities if identity not in self._stored}
        found = by_identity(self._uow.links.with_identities(unread))
        self._stored.update((identity, found.get(identity, [])) for identity in unread)

    def _add(self, links: Iterable[OrderLink]) -> list[OrderLink]:
        added = [link for link in links if link.key not in self._known_keys]
        for link in added:
            self._known_keys.add(link.key)
            self.links[link.key] = link
            self._links_of[link.snapshot.identity].append(link)
        return added

    def _keys(self, identity: Identity, links: Collection[OrderLink] | None) -> set[str]:
        return self._matcher.keys.of(identity, links) if links else set()

    def _reindex(self, touched: set[Identity], stored: dict[Identity, list[OrderLink]]) -> None:
        gained, lost, arrived = {}, {}, by_identity(self._changes.arrived)
        for identity in touched:
            before = self._keys(identity, stored.get(identity))
            if identity in self._outdated_of:
                after = self._keys(identity, self._links_of.get(identity))
            else:
                after = before | self._keys(identity, arrived[identity])
            self._keys_ever[identity] = before | after
            gained[identity], lost[identity] = after - before, before - after
            for key in gained[identity]:
                self._gained[key].add(identity)
            for key in lost[identity]:
                self._lost[key].add(identity)
        self._uow.match_keys.remove_many(lost)
        self._uow.match_keys.add_many(gained.items())

    def _bound_to(self, links: Collection[OrderLink]) -> set[LinkKey]:
        """Return their customers' other links, and those that a decision ties them to."""
        ids = {link.customer_id for link in links if link.customer_id} - self.customers.keys()
        customers = self._uow.customers.get_many(ids)
        self.customers |= customers
        orders = {link.key.order_id for link in links} - self._orders
        self._orders |= orders
        arrivals, self._unsought = self._unsought, []
        found = self._uow.decisions.concerning(
            orders, {sought_by(a.snapshot.identity) for a in arrivals}
        )
        self.docket |= found
        keys = {key for customer in customers.values() for key in customer.links}
        active = {made.number for made in found.decisions if not made.has_ended}
        keys.update(t.key for t in found.traces if t.present and t.number in active)
        return keys.union(*(made.pair for made in found.standing()))

    def _candidates(self, frontier: Collection[Identity]) -> tuple[set[Identity], Pairs]:
        """Return who must be loaded, and the pairs for which that depends on the other's links."""
        keys_of = {
            identity: self._keys_ever.get(identity) or self._keys(identity, self._ever(identity))
            for identity in frontier
        }
        found = self._look_up(set[str]().union(*keys_of.values()) - self._holders.keys())
        unsure, compare = Pairs(), self._matcher.comparer.compare
        for identity, keys in keys_of.items():
            tried = set()
            for key in keys:
                holders = self._holders[key]
                if len(holders) > MOST_CANDIDATES and goes_by_surname(key, self.overused_keys):
                    holders = with_like_surnames(identity, holders)
                for other in holders:
                    if other in self._loaded or other in found:
                        continue
                    if key.startswith(NAMING):
                        found.add(other)
                    elif other not in tried and (
                        worth_comparing(identity, other) or not is_sieved(key)
                    ):
                        tried.add(other)
                        prospect = prospect_of(fields := compare(identity, other))
                        if prospect is Prospect.ANYWAY:
                            found.add(other)
                        elif prospect is Prospect.IF_CONNECTED:
                            unsure[identity, other] = fields, key in self.overused_keys
        return found, unsure

    def _connected(self, pairs: Pairs) -> set[Identity]:
        """Return the second of each pair that has more in common with the first than a name."""
        loaded = Memo[Identity, Spelling](lambda own: Spelling(own, self._ever(own)))
        stored = Memo[Identity, Spelling](lambda other: Spelling(other, self._stored[other]))
        return {
            other
            for (own, other), (fields, by_chance) in pairs.items()
            if are_connected(loaded[own], stored[other], fields, by_chance=by_chance)
        }

    def _ever(self, identity: Identity) -> list[OrderLink]:
        """Return its links as they are and as they were: a refused match may have left a flag."""
        return [*self._links_of.get(identity, ()), *self._outdated_of.get(identity, ())]

    def _look_up(self, keys: set[str]) -> set[Identity]:
        """Return the holders that must be regrouped whether or not they match."""
        index = self._uow.match_keys
        holders = index.holders(keys, _HOLDER_SAMPLE)
        unsure = {
            key
            for key, some in holders.items()
            if len(some) == _HOLDER_SAMPLE
            and not is_overused(set(some) - self._gained.get(key, set()))
        }
        holders |= index.holders(unsure, None)
        everyone: set[Identity] = set()
        for key in keys:
            now = self._holders[key] = holders.get(key, [])
            if len(now) < 2 and key not in self._lost:
                continue
            before: Collection[Identity] = now
            if key in self._gained or key in self._lost:
                before = set(now).difference(self._gained.get(key, ()))
                before.update(self._lost.get(key, ()))
            self.overused_keys.update(overuse := overuse_of(key, now))
            if not finds_candidates(key, self.overused_keys):
                self._holders[key] = []
            # Who is closest to whom depends on all the others.
            capped = is_crowded(key, self.overused_keys) and key not in self.overused_keys
            if capped or overuse != overuse_of(key, before):
                everyone.update(now)
        return everyone
