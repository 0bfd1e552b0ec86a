"""The fingerprints that earlier releases stored, by which their stores' settings are recognised."""

from hashlib import sha256

import attrs

from dedup.domain.matching.libraries import library_behaviour
from dedup.domain.normalisation.identifiers import Identifiers
from dedup.domain.vocabulary import ExtraWords, built_in_lists, joined_lists

# These files are as those releases had them, so new words go into others.
_FILES = ("diminutives", "first_names", "placeholders", "spellings", "surnames")


def released_fingerprints(extra: ExtraWords, region: str, identifiers: Identifiers) -> set[str]:
    """Return what formats 1 and 2 stored for these settings."""
    built_in = built_in_lists(tuple(f"{name}.toml" for name in _FILES))
    lists = joined_lists(built_in, attrs.asdict(extra, recurse=False))
    shown = [
        f"{name}={lists[name]!r}" for name in attrs.fields_dict(ExtraWords) if name in built_in
    ]
    # Format 1 lacked the last list.
    first = f"(Vocabulary({', '.join(shown[:-1])}), {region!r})"
    rest = repr((region, identifiers.rules, library_behaviour(region)))
    second = f"(Vocabulary({', '.join(shown)}), {rest[1:]}"
    texts = enumerate((first, second), 1)
    return {f"{version}-{sha256(text.encode()).hexdigest()[:12]}" for version, text in texts}
