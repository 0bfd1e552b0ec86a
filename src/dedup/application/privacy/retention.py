"""Erases the people whose latest order is older than the company wants to keep."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, date
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import attrs
from more_itertools import constrained_batches

from dedup.application.intake.catalogue import Catalogue
from dedup.application.policy import LONGEST_YEARS
from dedup.application.ports.records import Access, OrderRecord
from dedup.application.ports.review import DecisionFilter
from dedup.application.ports.store import ALL, UnitOfWork
from dedup.application.privacy.access_log import named
from dedup.application.privacy.erasing import apply_erasures
from dedup.application.privacy.erasure_factory import ErasureFactory
from dedup.application.privacy.subjects import Holdings, Subject, earlier_ids, history_of
from dedup.application.privacy.their_contacts import their_contacts
from dedup.application.queries.records import Surroundings, queued_records
from dedup.application.review.operators import require_operator
from dedup.application.transaction import Writer, WriteTransaction
from dedup.domain.errors import BadInput
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.matching.blocking import MOST_HOLDERS
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.decisions import Docket
from dedup.domain.model.links import ERASED, Identity, SkippedPerson
from dedup.domain.model.orders import LinkKey
from dedup.domain.normalisation.dates import Dates
from dedup.domain.normalisation.misreadings import Ambiguous, Unreadable
from dedup.domain.phrases import phrase

BATCH_PEOPLE = 1_000
# SQLite's lock has no queue. A writer that waits for it tries again about this often.
_PAUSE_SECONDS = 0.11
# Systems write this day, or an earlier one, where they have no date.
_NO_DATE = date(1970, 1, 2)


@attrs.frozen
class Expiry:
    """How many people have expired, or in a dry run would."""

    customers: int
    skipped: int
    # Those who never expire, since an order of theirs has no date.
    undated: int
    # All the customers and skipped people that the store held.
    people: int
    # Orders from before this day are too old.
    before: date


class Period(NamedTuple):
    """Which orders are too old: those whose date, or whose date in `column`, is before a day."""

    before: date
    column: str | None

    def is_over(self, order: OrderRecord) -> bool | None:
        """Say whether an order is too old. None means that it has no date."""
        if order.sale is None:
            return None
        if self.column is None:
            moment = order.sale.ordered_at or order.modified_at
            days = [moment.astimezone(UTC).date() if moment else None]
        else:
            details = [order.sale.details, *(item.details for item in order.sale.items)]
            days = [_day_in(str(own[self.column])) for own in details if own.get(self.column)]
        dated = [day for day in days if day and day > _NO_DATE]
        return max(dated) < self.before if dated and len(dated) == len(days) else None


class Due(NamedTuple):
    """Who was due at one instant, with the people of one order close together."""

    period: Period
    subjects: list[Subject]
    counts: Expiry
    # Where each batch ends. None ends inside an order, since each would then work on all of it.
    batch_ends: list[int]


@attrs.frozen
class Retention:
    _writer: Writer

    def due(self, years: int, column: str | None) -> Due:
        """Find who has expired, and change nothing."""
        period = Period(_years_before(self._writer.clock().date(), years), column)
        with self._writer.reading(long_running=True) as uow:
            over = {order.id: period.is_over(order) for order in uow.orders.all() if order.sale}
            if column and over and set(over.values()) == {None}:
                raise BadInput(
                    phrase(
                        "no_dates_in_column",
                        "No order has a date in a column named {column}. Check the name, "
                        "and that the column is kept as order data.",
                        column=column,
                    )
                )
            old_orders = [order_id for order_id, is_over in over.items() if is_over]
            over |= dict.fromkeys(_unsettled(uow, old_orders), False)
            returning = _returning(uow, self._writer.matcher)
            due, people, undated = list[tuple[LinkKey, Subject]](), 0, 0
            for subject, keys in _everyone(uow):
                verdicts = {over.get(key.order_id) for key in keys}
                people += 1
                undated += None in verdicts
                if verdicts == {True} and returning.isdisjoint(keys):
                    due.append((keys[0], subject))
        subjects = [subject for _, subject in sorted(due)]
        sizes = Counter(key.order_id for key, _ in sorted(due)).values()
        batches = constrained_batches(sizes, BATCH_PEOPLE, get_len=int, strict=False)
        counts = Expiry(*_counts(subjects), undated, people, period.before)
        return Due(period, subjects, counts, list(accumulate(map(sum, batches))))

    def expire(self, due: Due, operator: str) -> Iterator[tuple[int, Expiry]]:
        """Erase them a batch at a time, yielding how many have been dealt with, and the totals."""
        require_operator(operator)
        done = attrs.evolve(due.counts, customers=0, skipped=0)
        for start, end in pairwise([0, *due.batch_ends]):
            time.sleep(_PAUSE_SECONDS if start else 0)
            batch = due.subjects[start:end]
            with self._writer.transaction(long_running=True) as tx:
                customers, skipped = _counts(_expire(tx, batch, due.period, operator))
                tx.commit()
            self._writer.scrub()
            done = attrs.evolve(
                done, customers=done.customers + customers, skipped=done.skipped + skipped
            )
            yield end, done

    def note_done(self) -> None:
        """Record that nobody is due now, so that no runner looks again for a day."""
        with self._writer.bookkeeping() as uow:
            uow.state.change(expired_at=self._writer.clock())


def _expire(
    tx: WriteTransaction, batch: Collection[Subject], period: Period, operator: str
) -> list[Subject]:
    """Erase those of the people who are still due. Any of them may have booked again."""
    keys_of = _still_due(tx, batch, period)
    if not keys_of:
        return []
    near = Surroundings(tx.uow)
    near.load(key.order_id for keys in keys_of.values() for key in keys)
    people = {subject: Holdings(near.stored(keys)) for subject, keys in keys_of.items()}
    contacts = their_contacts(near, tx.matcher, tx.now.date(), people.values())
    # A contact that a child still travels with is not too old.
    going = {key for key, own in contacts.items() if own.whose == "own" and not own.lent_on}
    history = history_of(tx.uow, *(subject for subject in people if isinstance(subject, int)))
    names = map(named, [*people, *(old for event in history for old in earlier_ids(event))])
    erasures = ErasureFactory(tx, near, operator, contacts, going).erasures_of(people)
    apply_erasures(tx, erasures, LinkChanges(keep_groups=True), Catalogue(tx.uow))
    _end_forsaken_decisions(tx.uow, period)
    state = tx.uow.state.get()
    before = max(period.before, state.expired_before or date.min)
    tx.uow.state.change(expired_before=before)
    tx.uow.access_log.add(Access(tx.now, operator, "expire", ", ".join(names)))
    return list(keys_of)


def _end_forsaken_decisions(uow: UnitOfWork, period: Period) -> None:
    """End the old decisions whose people have no record left, and so would never expire."""
    waiting = uow.decisions.newest_whole(DecisionFilter(state="waits"), 0, ALL)
    stored = uow.decisions.numbered(
        {d.number for d in waiting if d.decided_at.date() < period.before}
    )
    alive = {number for number, _ in stored.members()}
    decisions = [
        made if made.has_ended or made.number in alive else attrs.evolve(made, lapsed=ERASED)
        for made in stored.decisions
    ]
    uow.decisions.save(Docket(decisions, (t for t in stored.traces if t.number in alive)), stored)


def _still_due(
    tx: WriteTransaction, batch: Collection[Subject], period: Period
) -> Mapping[Subject, tuple[LinkKey, ...]]:
    uow = tx.uow
    customers = uow.customers.get_many([who for who in batch if isinstance(who, int)])
    skipped = uow.skipped.get_many([who for who in batch if isinstance(who, LinkKey)])
    keys_of: dict[Subject, tuple[LinkKey, ...]] = {
        customer.id: customer.links for customer in customers.values()
    }
    for row in uow.skipped.attached_to(customers):
        keys_of[row.customer_id or 0] += (row.key,)
    keys_of.update((key, (key,)) for key, row in skipped.items() if _stands_alone(row))
    orders = uow.orders.get_many({key.order_id for keys in keys_of.values() for key in keys})
    over = {order_id for order_id, order in orders.items() if period.is_over(order)}
    over -= _unsettled(uow, over)
    returning = _returning(uow, tx.matcher)
    return {
        subject: keys
        for subject, keys in keys_of.items()
        if all(key.order_id in over and key not in returning for key in keys)
    }


def _everyone(uow: UnitOfWork) -> Iterator[tuple[Subject, tuple[LinkKey, ...]]]:
    attached = defaultdict(list)
    for skipped in uow.skipped.all():
        if skipped.customer_id:
            attached[skipped.customer_id].append(skipped.key)
        elif _stands_alone(skipped):
            yield skipped.key, (skipped.key,)
    for customer in uow.customers.all():
        yield customer.id, (*customer.links, *attached.get(customer.id, ()))


def _stands_alone(skipped: SkippedPerson) -> bool:
    """Say whether a skipped row is a person of its own: not erased, and not a customer's."""
    return skipped.reason != ERASED and not skipped.customer_id


def _unsettled(uow: UnitOfWork, order_ids: Collection[str]) -> set[str]:
    """Find the orders of which a newer version waits or has failed. It may have a later date."""
    messages = uow.queues.of_orders("inbox", order_ids)
    return {message.order_id for message in messages if message.state in ("waiting", "dead")}


def _returning(uow: UnitOfWork, matcher: Matcher) -> set[LinkKey]:
    """Find the links of whoever may be on an order that waits to be taken in, or has failed."""
    queued = list(queued_records(uow))
    written = {Identity(*matcher.normaliser.key_fields(record.person)) for record in queued}
    keys_of = {identity: matcher.keys.of(identity, ()) for identity in written if all(identity)}
    holders = uow.match_keys.holders(set[str]().union(*keys_of.values()), MOST_HOLDERS)
    alike = {
        holder
        for identity, keys in keys_of.items()
        for holder in {holder for key in keys for holder in holders.get(key, ())}
        if matcher.could_match(identity, holder)
    }
    links = uow.links.with_identities(written | alike)
    return {link.key for link in links}.union(record.key for record in queued)


def _counts(subjects: Iterable[Subject]) -> tuple[int, int]:
    is_customer = [isinstance(subject, int) for subject in subjects]
    return is_customer.count(True), is_customer.count(False)


def _years_before(today: date, years: int) -> date:
    if type(years) is not int or not 1 <= years <= LONGEST_YEARS:
        raise BadInput(
            phrase(
                "bad_years",
                "Give the years to keep people for as a whole number from 1 to {most}.",
                most=LONGEST_YEARS,
            )
        )
    day = min(today.day, 28) if today.month == 2 else today.day
    return date(today.year - years, today.month, day)


@lru_cache(10_000)
def _day_in(text: str) -> date | None:
    with suppress(Unreadable, Ambiguous):
        return Dates().moment(text).date()
    return None
