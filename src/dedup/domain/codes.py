"""The codes in which a source or a file writes statuses, roles and genders."""

from collections.abc import Iterable
from typing import TypeAlias

import attrs

from dedup.domain.normalisation.folding import visible
from dedup.domain.sections import WrongSetting, checked


def _as_texts(codes: Iterable[str | int]) -> tuple[str, ...]:
    """Sources often number their statuses, so `sold = [2, 3]` needs no quotes."""
    if isinstance(codes, str | dict):
        raise TypeError
    return tuple(str(code) if isinstance(code, int) else code for code in codes)


@attrs.frozen(field_transformer=checked)
class Statuses:
    sold: tuple[str, ...] = attrs.field(default=("sold",), converter=_as_texts)
    cancelled: tuple[str, ...] = attrs.field(default=("cancelled",), converter=_as_texts)
    in_progress: tuple[str, ...] = attrs.field(default=("in_progress",), converter=_as_texts)


@attrs.frozen(field_transformer=checked)
class Roles:
    orderer: tuple[str, ...] = attrs.field(default=("orderer",), converter=_as_texts)
    payer: tuple[str, ...] = attrs.field(default=("payer",), converter=_as_texts)
    passenger: tuple[str, ...] = attrs.field(default=("passenger",), converter=_as_texts)


@attrs.frozen(field_transformer=checked)
class Genders:
    male: tuple[str, ...] = attrs.field(default=("M",), converter=_as_texts)
    female: tuple[str, ...] = attrs.field(default=("K", "F"), converter=_as_texts)


Codes: TypeAlias = Statuses | Roles | Genders


def folded(value: object) -> str:
    """Codes are compared as text, whatever their case and padding: ' Sold ' is 'sold', 2 is '2'."""
    return visible(str(value)).strip().casefold()


def meanings(codes: Codes) -> dict[str, str]:
    """What each code stands for: {'k': 'female', ...}."""
    return {
        folded(value): meaning
        for meaning, values in attrs.asdict(codes).items()
        for value in values
    }


def mapped_gender(written: str | None, codes: dict[str, str]) -> str | None:
    """Map a gender. One that is not mapped passes as written, since Stage1 may know it."""
    meaning = codes.get(folded(written or ""))
    if meaning == "female":
        return "K" if written == "K" else "F"
    return "M" if meaning else written


def require_one_meaning_each(key: str, codes: Codes) -> None:
    last = meanings(codes)
    for meaning, values in attrs.asdict(codes).items():
        for value in values:
            if (other := last[folded(value)]) != meaning:
                raise WrongSetting(
                    key,
                    f"lists {value!r} under both {meaning} and {other}. Keep it in one of them.",
                )
