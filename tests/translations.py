"""Finds the texts that lack Polish. `python -m tests.translations` prints entries to fill in."""

import ast
import inspect
import re
from pathlib import Path
from typing import get_args

from babel.messages.pofile import normalize
from jinja2 import Environment, nodes

import dedup
from dedup.domain.comparison import likeness
from dedup.domain.lifecycle import history
from dedup.domain.matching import explanations
from dedup.domain.matching.rules import RULES
from dedup.domain.model import decisions, links
from dedup.entrypoints.web import catalogues

SOURCE = Path(dedup.__file__).parent


def needed():
    """Each code in use, with its English. That is None where only the catalogue holds it."""
    codes = {*codes_in_templates(), *_codes_of_stored_values()}
    return {*phrases(), *_sentences_of_matching(), *((code, None) for code in codes)}


def phrases():
    found = {
        tuple(map(ast.literal_eval, node.args))
        for module in SOURCE.rglob("*.py")
        for node in ast.walk(ast.parse(module.read_text("utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "phrase"
    }
    # `other` wraps text that has no code.
    return found - {("other", "{text}")}


def codes_in_templates():
    for template in SOURCE.glob("entrypoints/web/templates/**/*.html"):
        for call in Environment().parse(template.read_text("utf-8")).find_all(nodes.Call):
            if isinstance(call.node, nodes.Name) and call.node.name == "t":
                yield from _literals(call.args[0])


def _literals(expression):
    if isinstance(expression, nodes.CondExpr):
        return [*_literals(expression.expr1), *_literals(expression.expr2)]
    return [expression.value] if isinstance(expression, nodes.Const) else []


def _sentences_of_matching():
    named = {like.how for like in vars(likeness).values() if isinstance(like, likeness.Likeness)}
    inline = re.findall(r'Level\.[A-Z]+, "(.+?)"', inspect.getsource(explanations))
    yield from ((f"likeness.{how}", how) for how in (*named, *inline))
    yield from ((f"rule.{name}", rule.sentence) for name, rule in RULES.items())


def _codes_of_stored_values():
    constants = [value for name, value in vars(links).items() if name.isupper()]
    causes = [
        value for value in constants if isinstance(value, str) and not value.endswith((":", "long"))
    ]
    causes += [decisions.UNDONE, decisions.CONTRADICTED, "no_longer_joined"]
    yield from (f"cause.{cause}" for cause in causes)
    yield from (f"event.{kind}" for kind in get_args(history.Kind))
    yield from (f"decision.{action}" for action in get_args(decisions.Action))


def missing():
    """The codes that have no entry, or whose English has changed since it was translated."""
    filed = {
        entry.context: entry.id[1] if entry.pluralizable else entry.id
        for entry in catalogues.entries("pl")
    }
    return sorted(
        (code, english or "")
        for code, english in needed()
        if code not in filed or english not in (None, filed[code])
    )


if __name__ == "__main__":
    for code, english in missing():
        print(f'\nmsgctxt "{code}"\nmsgid {normalize(english, width=100)}\nmsgstr ""')
