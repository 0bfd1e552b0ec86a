"""What the search index holds: pairs of a term and its holder.

A term is text that begins with its kind. It depends on no setting and on no word list, so a store
can keep the index by itself. Diminutives and typos are worked out from what is typed.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import repeat
from typing import Final, TypeAlias
from urllib.parse import unquote

from dedup.domain.comparison.feminine_forms import shared_form
from dedup.domain.comparison.phonetics import sound_keys, spelling_key
from dedup.domain.model.customers import Customer
from dedup.domain.model.identifiers import HashedNumber
from dedup.domain.model.links import ERASED, SkippedPerson
from dedup.domain.model.orders import LinkKey
from dedup.domain.normalisation.folding import visible, words_of

Findable: TypeAlias = Customer | SkippedPerson
Entry: TypeAlias = tuple[str, str]

NAME: Final = "n:"
BORN: Final = "b:"
TOWN: Final = "t:"
EMAIL: Final = "e:"
PHONE: Final = "p:"
LDE_ID: Final = "l:"
SKIP_REASON: Final = "r:"
# A skipped person's hashed number. A customer's is among the keys that matching uses.
NUMBER: Final = "h:"
# The holder of such a term is not a person but a stored name, which is spelt or said so.
NAME_KEY: Final = "k:"

# With the longest holder, this fits a row of PostgreSQL's index.
LONGEST_TERM: Final = 200

_CUSTOMER, _SKIPPED = "c", "s"
_ADDRESS = re.compile(r"[^\s,;:<>()\"@]+@[^\s,;:<>()\"@]+")
_NUMBER = re.compile(r"[0-9][0-9 ().-]{4,}")
_ISO_DATE_OR_YEAR = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|(?<![0-9])(?:19|20)[0-9]{2}(?![0-9])")
_town_words = lru_cache(10_000)(words_of)


def holder_of(person: Findable) -> str:
    """Name a person in the index. Customers sort before skipped people, then by order.

    A customer goes by their first link and not by their id, which every repeat order changes.
    """
    if isinstance(person, Customer):
        kind, (order_id, person_id) = _CUSTOMER, person.links[0]
    else:
        kind, (order_id, person_id) = _SKIPPED, person.key
    return f"{kind}{order_id} {person_id.replace('%', '%25').replace(' ', '%20')}"


def link_of(holder: str) -> LinkKey:
    """Return the link that a holder goes by."""
    order_id, _, person_id = holder[1:].rpartition(" ")
    return LinkKey(order_id, unquote(person_id))


def is_customer(holder: str) -> bool:
    return holder[0] == _CUSTOMER


def terms_of(person: Findable) -> list[str]:
    """Return all that a person can be found by. Nothing finds someone who was erased."""
    terms = _customer_terms(person) if isinstance(person, Customer) else _skipped_terms(person)
    return list(dict.fromkeys([term[:LONGEST_TERM] for term in terms]))


def entries_of(people: Iterable[Findable]) -> Iterator[Entry]:
    """Yield the index's entries for these people, without those for their names' keys."""
    for person in people:
        yield from zip(terms_of(person), repeat(holder_of(person)))


def entries_with_keys(people: Iterable[Findable], names_done: set[str]) -> Iterator[Entry]:
    """Yield these people's entries, and the keys of each name that is then added to the done."""
    for person in people:
        holder = holder_of(person)
        for term in terms_of(person):
            yield term, holder
            if term[:2] == NAME and (name := term[2:]) not in names_done:
                names_done.add(name)
                yield from name_entries([name])


def names_in(entries: Iterable[Entry]) -> set[str]:
    return {term[2:] for term, _ in entries if term[:2] == NAME}


def name_entries(names: Iterable[str]) -> Iterator[Entry]:
    """Yield the entries that lead from a key to each of these names."""
    return ((NAME_KEY + key, name) for name in names for key in name_keys(name))


def name_keys(name: str) -> set[str]:
    """Return what a name shares with its other spellings: 'kowalska' with 'kovalsky'."""
    man = shared_form(name)
    return {name, man, spelling_key(name), *sound_keys(man)}


def digits_of(text: str) -> str:
    return re.sub(r"[^0-9]", "", text)


def _customer_terms(customer: Customer) -> list[str]:
    terms = [NAME + word for name in customer.names for word in name.split()]
    terms.append(BORN + customer.birth_date.isoformat())
    if customer.city:
        terms += [TOWN + word for word in _town_words(customer.city)]
    terms += [EMAIL + email for email in customer.emails]
    terms += [PHONE + phone.lstrip("+") for phone in customer.phones]
    terms += [LDE_ID + lde_id.lower() for lde_id in customer.lde_ids]
    return terms


def _skipped_terms(skipped: SkippedPerson) -> list[str]:
    """Take the fields as they were written, since they may be what could not be read."""
    if skipped.reason == ERASED:
        return []
    person = skipped.person
    name = f"{person.first_name or ''} {person.last_name or ''}"
    numbers = filter(None, map(HashedNumber.parse, (person.identifiers or {}).values()))
    return [
        SKIP_REASON + skipped.reason,
        *(NAME + word for word in words_of(name)),
        *(BORN + born for born in _ISO_DATE_OR_YEAR.findall(str(person.birth_date))),
        *(TOWN + word for word in _town_words(person.city or "")),
        *(EMAIL + email for email in _ADDRESS.findall(visible(person.email or "").lower())),
        *(PHONE + digits_of(phone) for phone in _NUMBER.findall(person.phone or "")),
        *([LDE_ID + person.lde_id.strip().lower()] if person.lde_id else []),
        *(NUMBER + number.hash for number in numbers),
    ]
