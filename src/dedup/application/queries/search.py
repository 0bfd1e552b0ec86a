"""Finds customers and skipped people by whatever an operator types, the best fits first."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Final, TypeAlias

import attrs

from dedup.application.intake.screening import is_id
from dedup.application.ports.store import UnitOfWork
from dedup.application.queries.by_identifier import customers_holding, skipped_holding
from dedup.application.queries.by_number import known_orders, people_named
from dedup.application.queries.contacts import judge_contacts
from dedup.application.queries.people_index import people_behind
from dedup.application.reader import Reader
from dedup.domain.model.contacts import Contacts
from dedup.domain.model.customers import Customer
from dedup.domain.model.identifiers import HIDDEN
from dedup.domain.model.links import ERASED, SkippedPerson
from dedup.domain.normalisation.folding import visible, words_of
from dedup.domain.search import terms
from dedup.domain.search.clues import Clue, Span, WordFit, is_first_name, keys_near, name_clues
from dedup.domain.search.query import Word, readings_of, with_either_surname, without_label
from dedup.domain.search.ranking import Ranking, best_of, holders_in, in_both, leaders
from dedup.domain.search.terms import Findable, holder_of, is_customer, terms_of

_FIELDS: Final = {
    terms.NAME: "name",
    terms.BORN: "birth_date",
    terms.TOWN: "city",
    terms.EMAIL: "email",
    terms.PHONE: "phone",
    terms.LDE_ID: "lde_id",
}
# Once the words so far leave no more people, reading them beats reading a common word's holders.
_FEW: Final = 200
_SHORTEST_NAME: Final = 3

_HoldersOf: TypeAlias = Callable[[Sequence[Span]], list[list[str]]]


@attrs.frozen
class WordMatch:
    """Why one typed word fits a person.

    `field` is name, other_name (on an earlier order), birth_date, city, email, phone, lde_id,
    order, customer_id or retired_id. `fit` is exact, form, beginning, sound or typo. `value` is
    what is stored, in the form in which it is compared. `field` may also be an identifier's name,
    such as pesel; then `word` and `value` are hidden.
    """

    word: str
    field: str
    fit: str
    value: str


@attrs.frozen
class SearchHit:
    """A customer or else a skipped person, with a match for each typed word."""

    customer: Customer | None
    skipped: SkippedPerson | None
    matches: tuple[WordMatch, ...]
    # Whose the customer's e-mails and phones are.
    contacts: Contacts | None = None
    # How many orders the person is on, with those on which they are skipped and attached.
    orders: int = 1


@attrs.frozen
class SearchResults:
    """One page of hits, and how many customers and skipped people fit in all."""

    hits: tuple[SearchHit, ...]
    customer_count: int
    skipped_count: int
    # The orders that the whole text names, also those with no people: cancelled, or not yet in.
    order_ids: tuple[str, ...] = ()

    @property
    def total(self) -> int:
        return self.customer_count + self.skipped_count


@attrs.frozen
class Search:
    _reader: Reader

    def find(self, text: str, offset: int, limit: int, *, skipped: bool = True) -> SearchResults:
        """Return the people who match every word."""
        with self._reader.reading() as uow:
            readings = self._readings(uow, text)
            ranking = _in_any(readings)
            if not skipped:
                ranking = {rank: set(filter(is_customer, some)) for rank, some in ranking.items()}
            results = _page(uow, ranking, readings, offset, limit)
            hits = self._completed(uow, results.hits)
            return attrs.evolve(
                results,
                hits=tuple(hits),
                order_ids=known_orders(uow, without_label(visible(text).strip())),
            )

    def find_skipped(
        self, text: str, reason: str | None, offset: int, limit: int, *, attached: bool
    ) -> SearchResults:
        """Return the skipped people who match every word, if any, and who have this reason."""
        with self._reader.reading() as uow:
            reasons = [r for r in uow.skipped.count_by_reason() if reason in (r, None)]
            spans = [Span.only(terms.SKIP_REASON + reason) for reason in reasons]
            wanted = set[str]().union(*uow.search_index.holders(spans))
            if not attached:
                wanted.difference_update(map(holder_of, uow.skipped.attached_to(None)))
            if not text.strip():
                return _page(uow, {0: wanted}, [], offset, limit)
            readings = self._readings(uow, text)
            ranking = _in_any(readings)
            return _page(uow, in_both(ranking, {0: wanted}), readings, offset, limit)

    def skip_reasons(self) -> dict[str, int]:
        """Count the skipped people by reason, the commonest first. The erased are left out."""
        with self._reader.reading() as uow:
            counts = uow.skipped.count_by_reason()
        counts.pop(ERASED, None)
        return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))

    def _completed(self, uow: UnitOfWork, hits: Sequence[SearchHit]) -> Iterator[SearchHit]:
        customers = [hit.customer for hit in hits if hit.customer]
        contacts = iter(judge_contacts(uow, self._reader, customers))
        attached = uow.skipped.attached_to([customer.id for customer in customers])
        for hit in hits:
            if found := hit.customer:
                keys = [*found.links, *(row.key for row in attached if row.customer_id == found.id)]
                hit = attrs.evolve(
                    hit, contacts=next(contacts), orders=len({k.order_id for k in keys})
                )
            yield hit

    def _readings(self, uow: UnitOfWork, text: str) -> list["_Reading"]:
        if not is_id(text.strip()):
            return []
        text = visible(text).strip()
        readings = readings_of(text, self._reader.matcher.normaliser)
        found = [self._reading(uow, words) for words in readings]
        if any(reading.ranking for reading in found):
            return found
        return [
            reading for other in with_either_surname(text) for reading in self._readings(uow, other)
        ]

    def _reading(self, uow: UnitOfWork, words: Sequence[Word]) -> "_Reading":
        """Narrow the people down word by word, beginning with the word that the fewest may fit."""
        holders_of: _HoldersOf = uow.search_index.holders
        first, *others = sorted(words, key=self._breadth)
        answers, few = [self._answer(uow, first, holders_of)], None
        ranking = answers[0].ranking
        for word in others:
            if not ranking:
                return _Reading((), {})
            if few is None and sum(map(len, ranking.values())) <= _FEW:
                few = people_behind(uow, set[str]().union(*ranking.values()))
                holders_of = partial(holders_in, sorted(terms.entries_of(few.values())))
            answers.append(self._answer(uow, word, holders_of))
            ranking = in_both(ranking, answers[-1].ranking)
        return _Reading(sorted(answers, key=lambda answer: words.index(answer.word)), ranking)

    def _breadth(self, word: Word) -> int:
        """Guess how many fit: fewest an id, then a surname, a first name or year, an initial."""
        if not word.name:
            is_year = any(
                clue.span == Span.beginning(terms.BORN + word.text) for clue in word.clues
            )
            return 2 if is_year else 0
        if len(word.name) < _SHORTEST_NAME:
            return 3
        return 2 if is_first_name(word.name, self._reader.matcher.comparer) else 1

    def _answer(self, uow: UnitOfWork, word: Word, holders_of: _HoldersOf) -> "_Answer":
        """Look one word up, in all its readings."""
        clues, named = list(word.clues), {}
        if word.name:
            comparer = self._reader.matcher.comparer
            stored_names = uow.search_index.names_under(keys_near(word.name, comparer))
            clues += name_clues(word.name, stored_names, comparer)
        else:
            for person, field, value in people_named(uow, word.text):
                named[holder_of(person)] = WordMatch(word.text, field, WordFit.EXACT.value, value)
            matcher, today = self._reader.matcher, self._reader.clock().date()
            holding: list[tuple[Findable, str]] = [*customers_holding(uow, matcher, word.text)]
            holding += skipped_holding(uow, matcher, word.text, today)
            for person, name in holding:
                named[holder_of(person)] = WordMatch(HIDDEN, name, WordFit.EXACT.value, HIDDEN)
        clues.sort(key=lambda clue: (clue.penalty, clue.span))
        found = holders_of([clue.span for clue in clues])
        groups = zip((clue.penalty for clue in clues), found, strict=True)
        # '#2' is how the pages write customer 2.
        ranked = [(int(word.text[0] == "#" and m.field == "order"), [h]) for h, m in named.items()]
        return _Answer(word, clues, named, best_of([*ranked, *groups]))


@attrs.frozen
class _Answer:
    """Who matches one word."""

    word: Word
    # The best first.
    clues: Sequence[Clue]
    named: dict[str, WordMatch]
    ranking: Ranking

    def matches_of(self, person: Findable) -> Iterator[WordMatch]:
        """Yield each way in which the word fits a person, the best first."""
        if match := self.named.get(holder_of(person)):
            yield match
        held = terms_of(person)
        for clue in self.clues:
            for term in filter(clue.span.holds, held):
                yield WordMatch(self.word.text, _field_of(term, person), clue.fit.value, term[2:])


def _field_of(term: str, person: Findable) -> str:
    if term.startswith(terms.NAME) and isinstance(person, Customer):
        shown = words_of(f"{person.first_name} {person.last_name}")
        return "name" if term[2:] in shown else "other_name"
    return _FIELDS[term[:2]]


@attrs.frozen
class _Reading:
    """Who matches every word, in one way of reading the search."""

    answers: Sequence[_Answer]
    ranking: Ranking


def _in_any(readings: Sequence[_Reading]) -> Ranking:
    return best_of(group for reading in readings for group in reading.ranking.items())


def _page(
    uow: UnitOfWork, ranking: Ranking, readings: Sequence[_Reading], offset: int, limit: int
) -> SearchResults:
    ranked = leaders(ranking, offset + limit)[offset:]
    people = people_behind(uow, [holder for _, holder in ranked])
    hits = [
        _hit(people[holder], [r for r in readings if holder in r.ranking.get(penalty, ())])
        for penalty, holder in ranked
        if holder in people
    ]
    customer_count = sum(sum(map(is_customer, holders)) for holders in ranking.values())
    total = sum(map(len, ranking.values()))
    return SearchResults(tuple(hits), customer_count, total - customer_count)


def _hit(person: Findable, readings: Sequence[_Reading]) -> SearchHit:
    answers = readings[0].answers if readings else ()
    matches = tuple(filter(None, (next(answer.matches_of(person), None) for answer in answers)))
    if isinstance(person, Customer):
        return SearchHit(person, None, matches)
    return SearchHit(None, person, matches)
