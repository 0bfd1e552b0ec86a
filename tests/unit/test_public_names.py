"""`dedup.__all__` holds the types that the library's calls take and return."""

import inspect
import subprocess
import sys
from enum import EnumType
from pathlib import Path
from typing import get_args, get_type_hints

import attrs
import pytest
import sqlalchemy as sa

import dedup
from dedup.entrypoints.settings.keys import keys_of

MANUAL = Path(__file__).parents[2] / "docs" / "library-reference.md"


def types_in(annotation):
    """The project's records and enumerations in an annotation, and those in their fields."""
    if attrs.has(annotation) or hasattr(annotation, "_fields"):
        yield annotation
        fields = get_type_hints(annotation).items()
        yield from (kind for name, hint in fields if name[0] != "_" for kind in types_in(hint))
    elif isinstance(annotation, EnumType):
        yield annotation
    for inner in get_args(annotation):
        yield from types_in(inner)


def test_every_record_that_a_call_takes_or_returns_is_exported():
    with dedup.Deduplicator.in_memory() as library:
        parts = [library, library.review, library.privacy, library.dead_letters]
    annotations = [kind for _, kind in keys_of(dedup.Settings)]
    for part in parts:
        for name, call in inspect.getmembers(type(part), inspect.isfunction):
            if not name.startswith("_"):
                annotations += call.__annotations__.values()
    records = {record.__name__ for kind in annotations for record in types_in(kind)}
    assert {"Receipt", "ScanPolicy", "Verdict", "Cohort"} <= records
    assert records - set(dedup.__all__) == set()


def test_every_exported_name_loads_and_is_documented():
    manual = MANUAL.read_text("utf-8")
    assert [name for name in dedup.__all__ if getattr(dedup, name).__name__ != name] == []
    assert [name for name in dedup.__all__ if f"`{name}`" not in manual] == []


def test_importing_the_package_loads_nothing_else_of_it():
    script = "import sys, dedup; print(*(name for name in sys.modules if 'dedup.' in name))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


@pytest.mark.parametrize("role", ["db", "source", "analytics"])
def test_an_async_engine_is_refused_with_the_way_to_call_from_asyncio(role, tmp_path):
    from sqlalchemy.ext.asyncio import create_async_engine

    engine = create_async_engine("postgresql+psycopg://")
    with pytest.raises(dedup.BadInput, match=r"asyncio\.to_thread"):
        dedup.Deduplicator.connect(**{"db": tmp_path / "dedup.db", role: engine})


def test_a_connection_is_not_taken_for_an_engine():
    engine = sa.create_engine("sqlite://")
    with engine.connect() as connection, pytest.raises(dedup.BadInput, match="not as Connection"):
        dedup.Deduplicator.connect(connection)
    engine.dispose()
