"""Erasures and decisions without personal data, to be replayed after a restore."""

from datetime import datetime

import attrs

from dedup.application.intake.screening import is_id
from dedup.application.ports.records import Erasure
from dedup.application.ports.store import UnitOfWork
from dedup.application.privacy.privacy import erase_links
from dedup.application.reader import Reader
from dedup.application.review.decisions import save_and_regroup, standing_around
from dedup.application.review.operators import require_note
from dedup.application.transaction import Writer, WriteTransaction
from dedup.domain.errors import BadInput
from dedup.domain.model.decisions import CONTRADICTED, UNDONE, Decision, contradiction

_ALL = 2**31 - 1


@attrs.frozen
class Journal:
    erasures: tuple[Erasure, ...] = ()
    # Lapsed and undone ones too, since the backup may hold them as standing.
    decisions: tuple[Decision, ...] = ()


def export_journal(reader: Reader) -> Journal:
    with reader.reading() as uow:
        decisions = sorted(uow.decisions.newest(0, _ALL), key=lambda one: one.key)
        # A note may name the person.
        return Journal(
            tuple(uow.erasures.all()), tuple(attrs.evolve(d, note="") for d in decisions)
        )


def replay_journal(writer: Writer, journal: Journal) -> int:
    """Return how many entries were news. Replaying twice changes nothing."""
    _require_sound(journal)
    with writer.transaction(long_running=True) as tx:
        known = tx.uow.erasures.get_many([one.key for one in journal.erasures])
        erasures = [one for one in journal.erasures if one.key not in known]
        erase_links(tx, erasures)
        decisions = _replay_decisions(tx, journal.decisions)
        save_and_regroup(tx, decisions)
        tx.commit()
    writer.scrub()
    return len(erasures) + len(decisions)


def _require_sound(journal: Journal) -> None:
    """It comes from a file, which anyone may have edited."""
    entries: list[tuple[datetime, *tuple[str, ...]]] = []
    entries += [(one.at, one.operator, *one.key) for one in journal.erasures]
    entries += [(one.decided_at, one.operator, *one.a, *one.b) for one in journal.decisions]
    if not (
        all(at.tzinfo and all(map(is_id, texts)) for at, *texts in entries)
        and all(one.a < one.b for one in journal.decisions)
    ):
        raise BadInput("The journal is damaged. Export it again with `dedup journal export`.")
    for decision in journal.decisions:
        require_note(decision.note + (decision.lapsed or ""))


def _replay_decisions(tx: WriteTransaction, decisions: tuple[Decision, ...]) -> list[Decision]:
    """Store and return the news. The store may have given their numbers to others since."""
    state = tx.uow.state.get()
    stored = {_mark(one): one for one in tx.uow.decisions.newest(0, _ALL)}
    number_of = {one.number: stored[_mark(one)].number for one in decisions if _mark(one) in stored}
    last, lapsed, added = state.last_decision, [], []
    for decision in decisions:
        if old := stored.get(_mark(decision)):
            if decision.lapsed and not old.lapsed:
                # Unless it was only undone, the person whom the note may name has gone.
                note = old.note if decision.lapsed == UNDONE else ""
                lapsed.append(attrs.evolve(old, lapsed=decision.lapsed, note=note))
            continue
        if decision.number not in number_of:
            last = number_of[decision.number] = last + 1
        added.append(attrs.evolve(decision, number=number_of[decision.number]))
    tx.uow.state.save(attrs.evolve(state, last_decision=last))
    tx.uow.decisions.save_many(lapsed)
    return lapsed + [_store_unless_contradicted(tx.uow, one) for one in added]


def _store_unless_contradicted(uow: UnitOfWork, decision: Decision) -> Decision:
    """What was decided after the restore is the later word."""
    if not decision.lapsed and contradiction([decision], standing_around(uow, [decision])):
        decision = attrs.evolve(decision, lapsed=CONTRADICTED)
    uow.decisions.save_many([decision])
    return decision


def _mark(decision: Decision) -> tuple[object, ...]:
    return decision.decided_at, decision.action, decision.operator, decision.pair
