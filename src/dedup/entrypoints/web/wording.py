"""The console's words, numbers and dates in Polish and English."""

import re
import tomllib
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from importlib.resources import files
from typing import Any, Final

import attrs

from dedup.domain.matching.rules import RULES

LANGUAGES: Final = ("en", "pl")

_FILE: Final = tomllib.loads(files(__package__).joinpath("wording.toml").read_text("utf-8"))
_MESSAGES: Final[dict[str, list[str]]] = _FILE.pop("messages")
POLISH: Final[dict[str, dict[str, str]]] = _FILE.pop("polish")
TEXTS: Final[dict[str, list[str]]] = {
    f"{section}.{key}": texts for section, table in _FILE.items() for key, texts in table.items()
}
_POLISH_MARKS = str.maketrans({",": "\u00a0", ".": ","})


def preferred_language(accepted: str) -> str:
    """'de, pl-PL;q=0.8, en;q=0.5' gives 'pl'."""
    best, best_weight = "en", 0.0
    for entry in accepted.lower().replace(" ", "").split(","):
        tag, _, weight = entry.partition(";q=")
        with suppress(ValueError):
            if (language := tag.partition("-")[0]) in LANGUAGES and (
                float(weight or 1) > best_weight
            ):
                best, best_weight = language, float(weight or 1)
    return best


@attrs.frozen
class Wording:
    """Texts are worded so that no noun follows a number, which in Polish has three forms."""

    language: str

    def __call__(self, key: str, /, **values: Any) -> str:
        return TEXTS[key][LANGUAGES.index(self.language)].format(**values)

    def get(self, key: str, default: str = "") -> str:
        return self(key) if key in TEXTS else default

    def rule(self, name: str) -> str:
        """A rule's sentence, or any other cause in a customer's history."""
        if name in RULES:
            return self._from_english("rules", name, RULES[name].sentence)
        return self.get(f"cause.{name}", name)

    def likeness(self, how: str) -> str:
        return self._from_english("likeness", how, how)

    def skip_reason(self, reason: str) -> str:
        if reason.startswith("missing "):
            fields = reason.removeprefix("missing ").split(", ")
            return self("skipped.missing", fields=", ".join(map(self._field, fields)))
        if long := re.fullmatch(r"too long: (.+) over (\d+) characters", reason):
            return self("skipped.too_long", field=self._field(long[1]), limit=long[2])
        return self.rule(reason)

    def message(self, line: str) -> str | None:
        """An error's line without its advice for the command line; None if it is not known."""
        for pattern, texts in _MESSAGES.items():
            if found := re.match(pattern, line):
                return texts[LANGUAGES.index(self.language)].format(*found.groups())
        return None

    def subject(self, text: str) -> str:
        """Whom an entry of the access log is about."""
        words = rf"(?:^|(?<=, ))({'|'.join(POLISH['subjects'])})\b"
        return re.sub(words, lambda found: self._from_english("subjects", found[1], found[1]), text)

    def number(self, value: float | Decimal, places: int = 0) -> str:
        text = f"{value:,.{places}f}"
        return text.translate(_POLISH_MARKS) if self.language == "pl" else text

    def share(self, part: float | Decimal, whole: float | Decimal) -> str:
        return f"{self.number(100 * float(part) / float(whole))}%" if whole else "–"

    def duration(self, seconds: float) -> str:
        for unit, size in (("h", 3600), ("min", 60)):
            if seconds >= 2 * size:
                return f"{self.number(seconds / size)}\u00a0{unit}"
        return f"{self.number(seconds)}\u00a0s"

    def time(self, moment: datetime) -> str:
        return f"{moment:%Y-%m-%d %H:%M} UTC"

    def _field(self, name: str) -> str:
        label = self.get(f"field.{name.replace(' ', '_')}", name)
        return label[0].lower() + label[1:]

    def _from_english(self, section: str, key: str, english: str) -> str:
        return POLISH[section].get(key, english) if self.language == "pl" else english
