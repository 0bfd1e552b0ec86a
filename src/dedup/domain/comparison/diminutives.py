"""The regular ways in which Polish forms diminutives, for those that no list holds."""

import re

from dedup.domain.comparison.phonetics import spelling_key

# Hardly any formal name ends like this.
_TENDER = re.compile(
    r"(?:usi[aeo]|usienka|uni[ao]|enka|eczka|eczek|uszka|uszek|ulka|ulek|utka|utek|czyk"
    r"|ochka|echka|ushka)$"
)
_PLAIN = re.compile(
    r"(?:[iy]sia|[cs]i[ao]|[iy]?[cs]?ka|[sc]?i?ek|ula|ucha|cha|[uiy]s|ik|[ik]o|ia)$"
)
# A stem softens before the ending: Renata gives Rencia, Edward Edzio, Agata Agacia.
_SOFTENED = re.compile(r"(?<=d)z$|(?<=...)(?:[csS]|[cs]?i)$")
_SHORTEST_STEM = 3


def is_diminutive_of(form: str, name: str) -> bool:
    """Say whether the form can hardly be anything else: Klaudunia of Klaudia."""
    if _fits(_TENDER, form, name):
        return True
    return form in (name + "ek", name + "cio", name[:-1] + "ka", name[:-1] + "cia")


def could_be_form_of(form: str, name: str) -> bool:
    """Say whether the form may come from the name: Radzio of Radosław, Dorcia of Dorota."""
    return _fits(_PLAIN, form, name)


def _fits(endings: re.Pattern[str], form: str, name: str) -> bool:
    ending = endings.search(form)
    if ending is None:
        return False
    whole = spelling_key(name)
    stems = {form[: ending.start()], form[: ending.start() + 1]} if endings is _PLAIN else set()
    for stem in map(spelling_key, stems or {form[: ending.start()]}):
        for hard in (stem, _SOFTENED.sub("", stem)):
            if len(hard) >= _SHORTEST_STEM and whole.startswith(hard):
                return True
    return False
