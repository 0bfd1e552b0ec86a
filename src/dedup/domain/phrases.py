"""Sentences for people that programs can also recognise and translate."""

from collections.abc import Mapping


class Phrase(str):
    """An English sentence, with the code and the arguments that it was made from.

    It is text, so it goes wherever a message does. Make one with `phrase`.
    """

    code: str
    arguments: Mapping[str, object]


def phrase(code: str, template: str, /, **arguments: object) -> Phrase:
    """Fill in a sentence: `phrase("no_customer", "There is no customer {id}.", id=7)`.

    Write the code and the template as literals, so that Babel can collect them for translation.
    An argument is text, a number or another phrase, and never holds personal data.
    """
    return phrase_from(template.format(**arguments), code, arguments)


def phrase_from(text: str, code: str, arguments: Mapping[str, object]) -> Phrase:
    """Put a phrase together from its parts, as when it is read back from the store."""
    made = Phrase(text)
    made.code, made.arguments = code, arguments
    return made
