"""Reads the gettext catalogues in `locales/`, where each text is filed under a code.

An entry's `msgctxt` is the code, its `msgid` the English and its `msgstr` the translation.
"""

from collections.abc import Iterator
from gettext import GNUTranslations
from importlib.resources import files
from io import BytesIO

from babel.messages.catalog import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po


def entries(language: str) -> Iterator[Message]:
    """Yield the entries of all the language's files. There is one file for each area."""
    for file in (files(__package__) / "locales" / language).iterdir():
        if file.name.endswith(".po"):
            catalog = read_po(BytesIO(file.read_bytes()), language, abort_invalid=True)
            yield from (entry for entry in catalog if entry.context)


def translations(language: str) -> GNUTranslations:
    """Compile the language's files in memory, so that no compiled copy can go stale."""
    catalog, compiled = Catalog(language), BytesIO()
    for entry in entries(language):
        catalog[entry.id] = entry
    write_mo(compiled, catalog)
    return GNUTranslations(BytesIO(compiled.getvalue()))
