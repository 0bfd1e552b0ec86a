"""Loads the links around a change, until no match leads further."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence, Set

from dedup.application.ports.store import ALL, UnitOfWork
from dedup.domain.comparison.comparer import Comparison
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.lifecycle.settlement import Part
from dedup.domain.lifecycle.traces import sought_by
from dedup.domain.matching.blocking import (
    MOST_CANDIDATES,
    MOST_HOLDERS,
    finds_candidates,
    goes_by_surname,
    is_crowded,
    is_sieved,
    overuse_of,
    with_like_surnames,
    worth_comparing,
)
from dedup.domain.matching.evidence import are_connected
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.near_misses import Prospect, prospect_of
from dedup.domain.matching.ownership import are_many_families
from dedup.domain.matching.spellings import Spelling, by_identity
from dedup.domain.model.customers import Customer
from dedup.domain.model.decisions import Docket
from dedup.domain.model.identifiers import NAMING
from dedup.domain.model.links import ADDRESS, Identity, OrderLink
from dedup.domain.model.orders import LinkKey
from dedup.domain.normalisation.memo import Memo

# How two identities compare, and whether they met under an overused key.
Pairs = dict[tuple[Identity, Identity], tuple[Comparison, bool]]

# The first is enough to tell most agencies, without reading their thousands.
_HOLDER_LIMITS = 20, 2 * MOST_HOLDERS, ALL
_NONE: Set[str] = frozenset()


def neighbourhood_of(uow: UnitOfWork, matcher: Matcher, keys: Iterable[LinkKey]) -> Part:
    """Load the part of the store that some links are in."""
    return Neighbourhood(uow, matcher, LinkChanges(revisit=set(keys))).part()


class Neighbourhood:
    """Follows keys, customers and decisions outward from the changed links, round by round."""

    def __init__(self, uow: UnitOfWork, matcher: Matcher, changes: LinkChanges) -> None:
        self._uow, self._matcher, self._changes = uow, matcher, changes
        self._links = list(changes.arrived)
        self._customers: dict[int, Customer] = {}
        self._docket = Docket()
        self._overused_keys: set[str] = set()
        changed = [*changes.arrived, *changes.outdated()]
        self._known_keys = {link.key for link in changed}
        # Links as they are and as they were, since a refused match may have left a flag.
        self._links_of = defaultdict(list, by_identity(changed))
        # The identities that are in the part.
        self._loaded: set[Identity] = set()
        # The stored links of every identity that was read, if only to see whether it belongs.
        self._stored: dict[Identity, list[OrderLink]] = {}
        self._orders: set[str] = set()
        # For each key that has been looked up. Empty if the key finds no candidates.
        self._holders: dict[str, Sequence[Identity]] = {}
        self._frontier = set(self._links_of)
        staying = self._load_identities(self._frontier)
        self._fresh = changed + staying
        kept, new, old = map(matcher.keys.of_each, (staying, changes.arrived, changes.outdated()))
        # The keys of each identity in the part, as they are after the changes.
        self._keys = {who: kept.get(who, _NONE) | new.get(who, _NONE) for who in self._frontier}
        self.lost_keys = {who: keys - self._keys[who] for who, keys in old.items()}
        self.gained_keys = {
            who: keys.difference(kept.get(who, ()), old.get(who, ())) for who, keys in new.items()
        }
        self._gained, self._lost = _by_key(self.gained_keys), _by_key(self.lost_keys)

    def part(self) -> Part:
        """Load the part that the changes touch, as it is with them applied."""
        changes, fresh, frontier = self._changes, self._fresh, self._frontier
        wanted = set(changes.revisit)
        # An arrival may be a decided person's, on an order that the decision does not know.
        sought = {sought_by(link.snapshot.identity) for link in changes.arrived}
        while fresh or wanted or frontier:
            wanted |= self._bound_to(fresh, sought)
            found, unsure = self._candidates(frontier)
            fresh = self._add(self._uow.links.get_many(wanted - self._known_keys).values())
            wanted, sought = set(), set()
            found.update(link.snapshot.identity for link in fresh)
            self._read(found.union(other for _, other in unsure))
            frontier = (found | self._connected(unsure)) - self._loaded
            fresh += self._load_identities(frontier)
        left = {departure.link.key.order_id for departure in changes.departed}
        return Part(
            self._links,
            changes,
            self._keys,
            self._customers,
            self._docket,
            self._uow.retired_ids.of_orders(left),
            self._overused_keys,
        )

    def _load_identities(self, identities: Collection[Identity]) -> list[OrderLink]:
        """Take identities into the part, and return those of their links that were not in it."""
        self._loaded.update(identities)
        self._read(identities)
        return self._add(link for identity in identities for link in self._stored[identity])

    def _read(self, identities: Iterable[Identity]) -> None:
        unread = {identity for identity in identities if identity not in self._stored}
        found = by_identity(self._uow.links.with_identities(unread))
        self._stored.update((identity, found.get(identity, [])) for identity in unread)

    def _add(self, links: Iterable[OrderLink]) -> list[OrderLink]:
        added = [link for link in links if link.key not in self._known_keys]
        self._links += added
        for link in added:
            self._known_keys.add(link.key)
            self._links_of[link.snapshot.identity].append(link)
        return added

    def _bound_to(self, links: Collection[OrderLink], sought: Set[str]) -> set[LinkKey]:
        """Return their customers' other links, and those that a decision ties them to."""
        ids = {link.customer_id for link in links if link.customer_id} - self._customers.keys()
        customers = self._uow.customers.get_many(ids)
        self._customers |= customers
        orders = {link.key.order_id for link in links} - self._orders
        self._orders |= orders
        found = self._uow.decisions.concerning(orders, sought)
        self._docket |= found
        keys = {key for customer in customers.values() for key in customer.links}
        active = {made.number for made in found.decisions if not made.has_ended}
        keys.update(t.key for t in found.traces if t.present and t.number in active)
        return keys.union(*(made.pair for made in found.standing()))

    def _keys_of(self, identity: Identity) -> set[str]:
        """Return the keys that an identity holds, or held before the changes."""
        if identity not in self._keys:
            self._keys[identity] = self._matcher.keys.of(identity, self._links_of[identity])
        return {*self._keys[identity], *self.lost_keys.get(identity, ())}

    def _candidates(self, frontier: Collection[Identity]) -> tuple[set[Identity], Pairs]:
        """Return who must be loaded, and the pairs for which that depends on the other's links."""
        keys_of = {identity: self._keys_of(identity) for identity in frontier}
        found = self._look_up(set[str]().union(*keys_of.values()) - self._holders.keys())
        unsure, compare = Pairs(), self._matcher.comparer.compare
        for identity, keys in keys_of.items():
            tried = set()
            for key in keys:
                holders = self._holders[key]
                if len(holders) > MOST_CANDIDATES and goes_by_surname(key, self._overused_keys):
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
                            unsure[identity, other] = fields, key in self._overused_keys
        return found, unsure

    def _connected(self, pairs: Pairs) -> set[Identity]:
        """Return the second of each pair that has more in common with the first than a name."""
        loaded = Memo[Identity, Spelling](lambda own: Spelling(own, self._links_of[own]))
        stored = Memo[Identity, Spelling](lambda other: Spelling(other, self._stored[other]))
        return {
            other
            for (own, other), (fields, by_chance) in pairs.items()
            if are_connected(
                loaded[own], stored[other], fields, self._overused_keys, by_chance=by_chance
            )
        }

    def _look_up(self, keys: set[str]) -> set[Identity]:
        """Find the keys' holders, and return those who must be regrouped even with no match."""
        stored, gained, lost = self._stored_holders(keys), self._gained, self._lost
        everyone: set[Identity] = set()
        for key in keys:
            now = before = stored.get(key, [])
            if key in gained or key in lost:
                now = list({*before, *gained.get(key, ())}.difference(lost.get(key, ())))
            self._holders[key] = now
            if len(now) < 2 and len(before) < 2:
                continue
            self._overused_keys.update(overuse_of(key, now))
            if not finds_candidates(key, self._overused_keys):
                self._holders[key] = ()
            # Who is closest to whom depends on all the others.
            capped = is_crowded(key, self._overused_keys) and key not in self._overused_keys
            if capped or (now is not before and _key_status(key, now) != _key_status(key, before)):
                everyone.update(now)
        return everyone

    def _stored_holders(self, keys: set[str]) -> dict[str, list[Identity]]:
        """Read each key's holders: all of them, or enough to show that it finds no candidates."""
        stored: dict[str, list[Identity]] = {}
        for limit in _HOLDER_LIMITS:
            stored |= (found := self._uow.match_keys.holders(keys, limit))
            keys = {
                key
                for key, some in found.items()
                if len(some) == limit
                and finds_candidates(key, overuse_of(key, {*some} - self._lost.get(key, _NONE)))
            }
        return stored


def _key_status(key: str, holders: Collection[Identity]) -> object:
    """Return all that matching and the households conclude from a key's holders as a whole."""
    return overuse_of(key, holders), key.startswith(ADDRESS) and are_many_families(holders)


def _by_key(keys_of: Mapping[Identity, Set[str]]) -> dict[str, set[Identity]]:
    holders: dict[str, set[Identity]] = {}
    for identity, keys in keys_of.items():
        for key in keys:
            holders.setdefault(key, set()).add(identity)
    return holders
