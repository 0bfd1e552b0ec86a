"""Erasures and decisions, with no names or contacts, to be replayed after a restore."""

import re
from datetime import datetime
from itertools import chain

import attrs

from dedup.application.intake.catalogue import Catalogue
from dedup.application.intake.screening import LONGEST_ID, is_id
from dedup.application.ports.store import UnitOfWork
from dedup.application.privacy.erasing import apply_erasures, lift
from dedup.application.reader import Reader
from dedup.application.review.decisions import standing_around
from dedup.application.review.operators import require_note
from dedup.application.transaction import Writer, WriteTransaction
from dedup.domain.errors import BadInput
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.model.decisions import CONTRADICTED, UNDONE, Decision, contradiction
from dedup.domain.privacy.erasures import Erasure

_ALL = 2**31 - 1
_HEX = re.compile("[0-9a-f]{0,64}")
_TAGS = re.compile("(?:[0-9a-f]{4} [0-9a-f]{4}(?: [?])?)?")


@attrs.frozen
class Journal:
    erasures: tuple[Erasure, ...] = ()
    # Lapsed and undone ones too, since the backup may hold them as standing.
    decisions: tuple[Decision, ...] = ()


def export_journal(reader: Reader) -> Journal:
    with reader.reading() as uow:
        decisions = sorted(uow.decisions.newest(0, _ALL), key=lambda made: made.key)
        # A note may name the person.
        return Journal(
            tuple(uow.erasures.all()), tuple(attrs.evolve(d, note="") for d in decisions)
        )


def replay_journal(writer: Writer, journal: Journal) -> int:
    """Return how many entries were news. Replaying twice changes nothing."""
    _require_sound(journal)
    with writer.transaction(long_running=True) as tx:
        entries = {erasure.entry: erasure for erasure in journal.erasures}
        stored = tx.uow.erasures.of_orders({key.order_id for key, _ in entries})
        known = {erasure.entry for erasure in stored}
        erasures = [erasure for entry, erasure in entries.items() if entry not in known]
        lifted = [old for old in stored if old.blocks_seat and entries.get(old.entry, old).lifted]
        lift(tx, lifted)
        # Regrouped once, so that a join which was kept never comes apart in between.
        decisions = _replay_decisions(tx, journal.decisions)
        revisit = {key for decision in decisions for key in decision.pair}
        apply_erasures(tx, erasures, LinkChanges(revisit=revisit), Catalogue(tx.uow))
        tx.commit()
    writer.scrub()
    return len(erasures) + len(lifted) + len(decisions)


def _require_sound(journal: Journal) -> None:
    """Refuse a damaged journal. It comes from a file, which anyone may have edited."""
    entries: list[tuple[datetime, *tuple[str, ...]]] = []
    entries += [(done.at, done.operator, done.key.order_id) for done in journal.erasures]
    entries += [(made.decided_at, made.operator, *made.a, *made.b) for made in journal.decisions]
    entries += [
        (made.undone_at or made.decided_at, made.undone_by or made.operator)
        for made in journal.decisions
    ]
    if not (
        all(at.tzinfo and all(map(is_id, texts)) for at, *texts in entries)
        and all(made.a < made.b and _TAGS.fullmatch(made.kept_for) for made in journal.decisions)
        and all(map(_has_sound_hashes, journal.erasures))
    ):
        raise BadInput("The journal is damaged. Export it again with `dedup journal export`.")
    for decision in journal.decisions:
        require_note(decision.note + (decision.lapsed or ""))


def _has_sound_hashes(erasure: Erasure) -> bool:
    hashes = [erasure.id, erasure.salt, *erasure.hashes, *chain(*erasure.spared)]
    ids = [text for key in (*erasure.erased, *erasure.related) for text in key]
    ids += [erasure.key.order_person_id] if erasure.had_seat else []
    ids += [erasure.subject[:LONGEST_ID]] if erasure.subject else []
    whole = bool(erasure.id) == bool(erasure.salt) == bool(erasure.hashes)
    return whole and all(map(_HEX.fullmatch, hashes)) and all(map(is_id, ids))


def _replay_decisions(tx: WriteTransaction, decisions: tuple[Decision, ...]) -> list[Decision]:
    """Store and return the news. The store may have given their numbers to others since."""
    state = tx.uow.state.get()
    stored = {_mark(made): made for made in tx.uow.decisions.newest(0, _ALL)}
    number_of = {
        made.number: stored[_mark(made)].number for made in decisions if _mark(made) in stored
    }
    last, lapsed, added = state.last_decision, [], []
    for decision in decisions:
        if old := stored.get(_mark(decision)):
            if decision.lapsed and not old.lapsed:
                # Unless it was only undone, the person whom the note may name has gone.
                note = old.note if decision.lapsed == UNDONE else ""
                lapsed.append(attrs.evolve(decision, number=old.number, note=note))
            continue
        if decision.number not in number_of:
            last = number_of[decision.number] = last + 1
        added.append(attrs.evolve(decision, number=number_of[decision.number]))
    tx.uow.state.save(attrs.evolve(state, last_decision=last))
    tx.uow.decisions.save_many(lapsed)
    return lapsed + [_store_unless_contradicted(tx.uow, made) for made in added]


def _store_unless_contradicted(uow: UnitOfWork, decision: Decision) -> Decision:
    """Store a replayed decision, as lapsed if the opposite was decided after the restore."""
    if not decision.lapsed and contradiction([decision], standing_around(uow, [decision])):
        decision = attrs.evolve(decision, lapsed=CONTRADICTED)
    uow.decisions.save_many([decision])
    return decision


def _mark(decision: Decision) -> tuple[object, ...]:
    return decision.decided_at, decision.action, decision.operator, decision.pair
