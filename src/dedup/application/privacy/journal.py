"""Erasures and decisions, with no names or contacts, to be replayed after a restore."""

import re
from datetime import datetime
from itertools import chain

import attrs

from dedup.application.intake.catalogue import Catalogue
from dedup.application.intake.screening import LONGEST_ID, is_id
from dedup.application.privacy.erasing import apply_erasures, lift
from dedup.application.privacy.replayed_decisions import Sighting, links_around, replay_decisions
from dedup.application.reader import Reader
from dedup.application.review.operators import require_note
from dedup.application.transaction import Writer
from dedup.domain.errors import BadInput
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.model.decisions import Decision, Docket, Trace
from dedup.domain.model.sources import is_source_name
from dedup.domain.privacy.erasures import Erasure

_HEX = re.compile("[0-9a-f]{0,64}")
_TAGS = re.compile("(?:(?:erasure|[0-9a-f]{4} [0-9a-f]{4})(?: [?])?)?")


@attrs.frozen
class Journal:
    erasures: tuple[Erasure, ...] = ()
    # Lapsed and undone ones too, since the backup may hold them as standing.
    decisions: tuple[Decision, ...] = ()
    # By these a decision finds its people in the restored store, whatever seats they have there.
    traces: tuple[Trace, ...] = ()
    # The sources that were removed, whose erasures hold under any name.
    removed_sources: tuple[str, ...] = ()
    # The links around the decisions, so that a namesake who was left out is left out again.
    seen: tuple[Sighting, ...] = ()


def export_journal(reader: Reader) -> Journal:
    with reader.reading() as uow:
        docket = uow.decisions.numbered(range(1, uow.state.get().last_decision + 1))
        decisions = sorted(docket.decisions, key=lambda made: made.key)
        # A note may name the person.
        return Journal(
            tuple(uow.erasures.all()),
            tuple(attrs.evolve(d, note="") for d in decisions),
            tuple(sorted(docket.traces)),
            tuple(sorted(uow.state.get().removed_sources)),
            tuple(sorted(links_around(uow, docket.traces))),
        )


def replay_journal(writer: Writer, journal: Journal) -> int:
    """Return how many entries were news. Replaying twice changes nothing."""
    _require_sound(journal)
    with writer.transaction(long_running=True) as tx:
        state = tx.uow.state.get()
        removed = dict.fromkeys(journal.removed_sources, tuple(state.sources))
        tx.uow.state.change(removed_sources={**removed, **state.removed_sources})
        entries = {erasure.entry: erasure for erasure in journal.erasures}
        stored = tx.uow.erasures.of_orders({key.order_id for key, _ in entries})
        known = {erasure.entry for erasure in stored}
        erasures = [erasure for entry, erasure in entries.items() if entry not in known]
        lifted = [old for old in stored if old.blocks_seat and entries.get(old.entry, old).lifted]
        lift(tx, lifted)
        # Regrouped once, so that a join which was kept never comes apart in between.
        docket = Docket(journal.decisions, journal.traces)
        decisions, revisit = replay_decisions(tx, docket, set(journal.seen))
        apply_erasures(tx, erasures, LinkChanges(revisit=revisit), Catalogue(tx.uow))
        tx.commit()
    writer.scrub()
    return len(erasures) + len(lifted) + decisions


def _require_sound(journal: Journal) -> None:
    """Refuse a damaged journal. It comes from a file, which anyone may have edited."""
    entries: list[tuple[datetime, *tuple[str, ...]]] = []
    entries += [(done.at, done.operator, done.key.order_id) for done in journal.erasures]
    entries += [(made.decided_at, made.operator, *made.a, *made.b) for made in journal.decisions]
    entries += [(made.decided_at, *key) for made in journal.decisions for key in made.ends]
    entries += [
        (made.undone_at or made.decided_at, made.undone_by or made.operator)
        for made in journal.decisions
    ]
    if not (
        all(at.tzinfo and all(map(is_id, texts)) for at, *texts in entries)
        and all(made.a < made.b and _TAGS.fullmatch(made.kept_for) for made in journal.decisions)
        and all(map(is_source_name, filter(None, journal.removed_sources)))
        and all(map(_is_sound, journal.traces))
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


def _is_sound(trace: Trace) -> bool:
    ids, hashes = [*trace.key, *trace.named], [trace.sought, *trace.hashes]
    return all(map(is_id, ids)) and all(map(_HEX.fullmatch, hashes))
