"""Keeps in the store which optional tables and columns a source has had.

A database shows a table that is being replaced, or has lost its grant, just as one that never
existed. Read without it, every order would lose its items or its e-mails.
"""

from dedup.application.ports.source import HasOptionalParts, OrderSource
from dedup.application.reader import Reader
from dedup.application.transaction import Writer


def require_known_parts(reader: Reader, name: str, source: OrderSource) -> set[str]:
    """Have a source insist on the parts that the store knows of, and return those."""
    if not isinstance(source, HasOptionalParts):
        return set()
    with reader.reading() as uow:
        stored = set(uow.state.get().source(name).parts)
    source.require_parts(stored)
    return stored


def keep_known_parts(writer: Writer, name: str, source: OrderSource) -> None:
    """Do as `require_known_parts` does, and store any part that is new."""
    stored = require_known_parts(writer, name, source)
    if isinstance(source, HasOptionalParts) and (new := source.known_parts() - stored):
        with writer.transaction(skip_rules_check=True) as tx:
            state = tx.uow.state.get()
            parts = tuple(sorted(new.union(state.source(name).parts)))
            tx.change_source(name, parts=parts)
            tx.commit()
