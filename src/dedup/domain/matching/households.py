"""Notices a customer who seems to live two lives at once, and so may be two people."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set

from dedup.domain.matching import rules
from dedup.domain.matching.namesakes import support_on
from dedup.domain.matching.partition import Partition
from dedup.domain.matching.spellings import Spelling
from dedup.domain.model.decisions import ordered
from dedup.domain.model.identifiers import ACCOUNT, name_in
from dedup.domain.model.links import ADDRESS, PHONE, Copied, Join, OrderLink
from dedup.domain.model.orders import PASSENGER, LinkKey

Accepted = Mapping[LinkKey, Sequence[LinkKey]]


def may_have_two_homes(links: Sequence[OrderLink], overused_keys: Set[str]) -> bool:
    """Rule out, cheaply, the many customers whose homes plainly have something in common."""
    homes = [link.snapshot for link in links if link.snapshot.contacts]
    if len(homes) < 2:
        return False
    contacts = {contact for contact in homes[0].contacts if contact not in overused_keys}
    return any(contacts.isdisjoint(home.contacts) for home in homes[1:])


def second_households(
    links: Sequence[OrderLink], accepted: Accepted, overused_keys: Set[str], *, crowded: bool
) -> Iterator[Join]:
    """Yield a doubt for each household that runs beside another, with nothing in common.

    One that ends before the next begins is a move, unless the name is `crowded`, which means that
    the store holds many such people, and the companions have changed too. `accepted` holds the
    operators' "same".
    """
    connected = Partition[LinkKey | str]()
    for link in links:
        connected.join(link.key, support_on(link, overused_keys))
        named = [key for key in link.snapshot.identifier_keys if key not in overused_keys]
        connected.join(link.key, (*named, *accepted.get(link.key, ())))
    circles = defaultdict(list)
    for link in links:
        circles[connected.root(link.key)].append(link)
    households = [
        Spelling(min(link.snapshot.identity for link in own), own)
        for own in circles.values()
        if any(map(_gives_a_home, own))
    ]
    households.sort(key=lambda household: (-len(household.orders), household.key))
    for other in households[1:]:
        two_families = crowded and households[0].companions and other.companions
        if two_families or _side_by_side(households[0], other):
            yield Join(*ordered(households[0].key, other.key), rules.TWO_HOUSEHOLDS.name)


def _gives_a_home(link: OrderLink) -> bool:
    snapshot = link.snapshot
    if not snapshot.contacts or snapshot.copied & Copied.CONTACTS:
        return False
    # An orderer's phone is the household's. A passenger's goes with them, whoever books.
    kinds = ADDRESS if snapshot.person.role == PASSENGER else (ADDRESS, PHONE)
    return any(contact.startswith(kinds) for contact in snapshot.contacts)


def _side_by_side(larger: Spelling, smaller: Spelling) -> bool:
    a, b = larger.span, smaller.span
    if a and b:
        return a[0] < b[1] and b[0] < a[1]
    # Without the orders' dates, a move can't be told from two lives.
    return len(smaller.orders) > 1


def second_accounts(
    links: Sequence[OrderLink], accepted: Accepted, overused_keys: Set[str]
) -> Iterator[Join]:
    """Yield a doubt for each further account in one system that no operator has accepted."""
    systems: dict[str, dict[LinkKey, str]] = {}
    for link in links:
        for key in link.snapshot.identifier_keys:
            if key.startswith(ACCOUNT) and key not in overused_keys:
                systems.setdefault(name_in(key), {})[link.key] = key
    for _, account_of in sorted(systems.items()):
        if len(set(account_of.values())) == 1:
            continue
        one_owner = Partition[str]()
        for link_key, account in account_of.items():
            others = accepted.get(link_key, ())
            one_owner.join(account, [account_of[other] for other in others if other in account_of])
        first_with: dict[str, LinkKey] = {}
        for link_key in sorted(account_of):
            first_with.setdefault(one_owner.root(account_of[link_key]), link_key)
        first, *further = first_with.values()
        yield from (Join(first, other, rules.TWO_LDE_IDS.name) for other in further)
