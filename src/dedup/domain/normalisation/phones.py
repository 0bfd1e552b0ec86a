"""Phone numbers in E.164."""

import re
from collections.abc import Iterable
from functools import lru_cache

import phonenumbers

_SEPARATORS = re.compile(r"[,;\n]")
_DAY, _YEAR = r"(?:0?[1-9]|[12][0-9]|3[01])", r"(?:19|20)[0-9]{2}"
_DATE = re.compile(
    rf"(?<![0-9./-])(?:{_YEAR}([-./]){_DAY}\1{_DAY}|{_DAY}([-./]){_DAY}\2{_YEAR})"
    r"(?:[ T][0-9]{1,2}(?::[0-9]{2}){1,2})?(?![-./]?[0-9])"
)
# After a whole number: when to ring, as in 8-16, or a note such as (2).
_HOURS_OR_COUNT = re.compile(r"(?<=\d{3}) +(?:(?<=\d{5} )\d\d?-\d\d|\(\d\d?\)) *$")
# From a number's first sign to its last digit.
_NUMBER = re.compile(r"[+(]*\d(?:.*\d)?|\+.*\d")
# The library takes 50 µs a number, which a first load would feel.
_PLAIN_POLISH = re.compile(r"(?:\+48|0048)? ?([1-9][0-9]{2})[ -]?([0-9]{3})[ -]?([0-9]{3})")


class Phones:
    def __init__(self, region: str, placeholders: Iterable[str]) -> None:
        self._region = region
        self._numbers_in = lru_cache(10_000)(self._find_numbers)
        self._placeholders = frozenset(placeholders)

    def read(self, text: str) -> list[str]:
        """'601 240 118; brak' gives ['+48601240118']."""
        if self._region == "PL" and (plain := _PLAIN_POLISH.fullmatch(text)):
            national = plain[1] + plain[2] + plain[3]
            return ["+48" + national] if self._is_real(national) else []
        return [number for part in _SEPARATORS.split(text) for number in self._numbers_in(part)]

    def is_placeholder(self, text: str) -> bool:
        """Say whether a text ends as a made-up number does, such as 999 999 999."""
        digits = "".join(filter(str.isdigit, text))[-9:]
        return len(digits) == 9 and not self._is_real(digits)

    def _find_numbers(self, text: str) -> list[str]:
        return [
            phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
            for number in self._parse(text)
            if self._is_real(phonenumbers.national_significant_number(number))
        ]

    def _parse(self, text: str) -> list[phonenumbers.PhoneNumber]:
        text = _HOURS_OR_COUNT.sub("", _DATE.sub(" on ", text))
        whole = found[0] if (found := _NUMBER.search(text)) else ""
        # The library would dial letters, as on a keypad.
        whole = "" if any(map(str.isalpha, whole)) else whole
        # Poles still write the trunk zero that was dropped in 2009.
        for tried in (whole, re.sub(r"^\W*0(?!0)", "", whole)):
            try:
                number = phonenumbers.parse(tried, self._region)
            except phonenumbers.NumberParseException:
                continue
            if phonenumbers.is_valid_number(number):
                return [number]
        inside = phonenumbers.PhoneNumberMatcher(text, self._region, phonenumbers.Leniency.POSSIBLE)
        return [match.number for match in inside]

    def _is_real(self, national: str) -> bool:
        return bool(national.strip(national[0])) and national not in self._placeholders
