"""The console's words, numbers and dates in Polish and English."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, tzinfo
from decimal import Decimal
from typing import Any, Final

import attrs

from dedup.domain.matching.rules import RULES
from dedup.domain.normalisation.normaliser import read_gender
from dedup.domain.phrases import Phrase
from dedup.entrypoints.web import catalogues

LANGUAGES: Final = ("en", "pl")

# The English of each code: one text, or its singular and plural.
_ENGLISH: Final = {entry.context: entry.id for entry in catalogues.entries("pl")}
_TRANSLATIONS: Final = {language: catalogues.translations(language) for language in LANGUAGES}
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
    """What templates know as `t`: it gives the text of a code in one language."""

    language: str
    # Gives the zone of an order's day. It may read the store, so only a page with orders asks.
    zone: Callable[[], tzinfo] = lambda: UTC

    def __call__(self, code: str, /, **values: Any) -> str:
        """Fill in a text. The value named `count` chooses among plural forms."""
        english, translations = _ENGLISH[code], _TRANSLATIONS[self.language]
        if isinstance(english, str):
            return translations.pgettext(code, english).format(**values)
        text = translations.npgettext(code, english[0], english[1], values["count"])
        return text.format(**values | {"count": self.number(values["count"])})

    def get(self, code: str, default: str = "") -> str:
        return self(code) if code in _ENGLISH else default

    def message(self, line: str) -> str | None:
        """Translate a phrase, and the phrases within it. Text that has no entry gives None."""
        if not isinstance(line, Phrase):
            return None
        values = {name: self._argument(name, value) for name, value in line.arguments.items()}
        try:
            return self(line.code, **values)
        except (KeyError, ValueError):
            # A stored phrase may come from a release with other codes or arguments.
            return None

    def rule(self, name: str) -> str:
        """Give a rule's sentence, or that of any other cause in a customer's history."""
        if name in RULES:
            return self.get(f"rule.{name}", RULES[name].sentence)
        return self.get(f"cause.{name}", name)

    def likeness(self, how: str) -> str:
        return self.get(f"likeness.{how}", how)

    def gender(self, written: str | None) -> str:
        """Give the word for a gender as an order has it, such as `K`. Other text stays as it is."""
        return self.get(f"gender.{read_gender(written)}", written or "")

    def skip_reason(self, reason: str) -> str:
        """Word a stored reason: `missing a, b`, `too long: a over 9 characters` or a cause."""
        if reason.startswith("missing "):
            fields = reason.removeprefix("missing ").split(", ")
            return self("skipped.missing", fields=", ".join(map(self._field, fields)))
        if reason.startswith("too long: "):
            field, _, limit = reason.removeprefix("too long: ").partition(" over ")
            return self("skipped.too_long", field=self._field(field), limit=limit.split()[0])
        return self.rule(reason)

    def subject(self, text: str) -> str:
        """Word whom an entry of the access log is about, such as `customer 7, link A/1`."""
        return ", ".join(map(self._subject, text.split(", ")))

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

    def day(self, moment: datetime) -> date:
        return moment.astimezone(self.zone()).date()

    def time(self, moment: datetime) -> str:
        return f"{moment:%Y-%m-%d %H:%M} UTC"

    def _field(self, name: str) -> str:
        label = self.get(f"field.{name.replace(' ', '_')}", name)
        return label[0].lower() + label[1:]

    def _argument(self, name: str, value: object) -> object:
        if isinstance(value, Phrase):
            return self.message(value) or value
        return self.skip_reason(str(value)) if name == "skip_reason" else value

    def _subject(self, text: str) -> str:
        words = text.split(" ")
        for length in (2, 1):
            if kind := self.get(f"subject.{' '.join(words[:length])}"):
                return " ".join([kind, *words[length:]])
        return text
