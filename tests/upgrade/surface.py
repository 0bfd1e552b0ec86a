"""Lists what other programs can depend on, so that a later release can be held to it.

To record a release, run this with that release on the path:

    python -m tests.upgrade.surface > tests/upgrade/NNNN/surface.txt

Each line is one fact. A later release keeps every fact, and may add more. The exception is a line
that begins with `needs`, which says what a caller must give: there, none may be added.
"""

import inspect
import re
import sqlite3
import sys
import tempfile
import typing
from contextlib import closing
from enum import Enum
from importlib import import_module
from pathlib import Path

import attrs
import click
from click.testing import CliRunner

import dedup
from dedup.entrypoints.cli import main
from dedup.entrypoints.web.app import create_app

PUBLIC_MODULES = ("dedup", "dedup.ports", "dedup.testing")
# The first release offered these by no other path.
DEEP_PATHS = {
    "dedup.entrypoints.settings": "Settings ConsoleSettings",
    "dedup.application.policy": "ScanPolicy RetryPolicy",
    "dedup.adapters.files.options": "FileOptions",
    "dedup.adapters.exchange.layout": (
        "SourceLayout OrdersTable PersonsTable ItemsTable Statuses Roles Genders"
    ),
    "dedup.domain.vocabulary": "ExtraWords",
}
SHORT_VARIABLES = ("CONFIG", "SOURCE", "ANALYTICS", "TOKEN", "SERVICE_TOKEN")


def surface():
    with tempfile.TemporaryDirectory() as folder:
        store, analytics = Path(folder, "dedup.db"), Path(folder, "analytics.db")
        with dedup.Deduplicator.connect(store, analytics=analytics) as library:
            library.submit(
                [dedup.Order("A", [dedup.Person("P1", "Jan", "Lis", "M", "1990-05-15")])]
            )
            library.process()
            runner = library.runner()
            return {
                *library_facts(),
                *command_facts(main, "dedup"),
                *export_facts(store),
                *setting_facts(dedup.Settings()),
                *route_facts(create_app(library, runner)),
                *(f"metric {family.name}" for family in runner.registry.collect()),
                *analytics_facts(analytics),
            }


def broken(recorded, current):
    """Return the recorded facts that are gone, and the new needs of what was already there."""
    gone = {fact for fact in recorded - current if not fact.startswith("needs ")}
    needs = {fact for fact in current - recorded if fact.startswith("needs ")}
    return sorted(gone | {need for need in needs if need[6:].partition(": ")[0] in recorded})


# The library


def library_facts():
    names = {module: import_module(module).__all__ for module in PUBLIC_MODULES}
    names |= {module: listed.split() for module, listed in DEEP_PATHS.items()}
    waiting, seen = [], set()
    for module, listed in names.items():
        for name in listed:
            if found := getattr(import_module(module), name, None):
                yield f"import {name} from {module}"
                waiting.append(found)
    importable = set(waiting)
    with dedup.Deduplicator.in_memory() as library:
        for name in dir(library):
            if not name.startswith("_") and not callable(part := getattr(library, name)):
                yield f"property Deduplicator.{name}"
                waiting.append(type(part))
    # Whatever a call returns is public too, however it is reached.
    while waiting:
        if (cls := waiting.pop()) not in seen and inspect.isclass(cls):
            seen.add(cls)
            yield from class_facts(cls, waiting, cls in importable)


def class_facts(cls, waiting, importable):
    title = f"class {cls.__name__}"
    yield title
    if issubclass(cls, Exception):
        yield from (f"{title} is a {base.__name__}" for base in cls.__mro__[1:-3])
        return
    if issubclass(cls, Enum):
        yield from (f"{title} has {member.name} = {member.value}" for member in cls)
    fields = fields_of(cls)
    for position, name in enumerate(fields):
        yield f"field {cls.__name__}.{name} at {position}"
        waiting += own_classes_in(typing.get_type_hints(cls)[name])
    is_port = typing.Protocol in cls.__bases__
    # A Deduplicator is made by its class methods.
    if importable and not is_port and cls is not dedup.Deduplicator:
        yield from call_facts(cls.__name__, cls)
    for name, member in inspect.getmembers(cls):
        call = getattr(member, "fget", None) or getattr(member, "func", member)
        if name.startswith("_") or name in fields or not is_ours(call):
            continue
        waiting += own_classes_in(call.__annotations__.get("return"))
        if is_port:
            # The company implements a port, so a new method or argument would break theirs.
            yield f"needs {title}: {name}({', '.join(inspect.signature(call).parameters)})"
        if call is member:
            yield from call_facts(f"{cls.__name__}.{name}", call)
        else:
            yield f"property {cls.__name__}.{name}"


def fields_of(cls):
    names = attrs.fields_dict(cls) if attrs.has(cls) else getattr(cls, "_fields", ())
    return [name for name in names if not name.startswith("_")]


def call_facts(name, call):
    title = f"call {name}"
    yield title
    arguments = [
        each for each in inspect.signature(call).parameters.values() if each.name != "self"
    ]
    for position, argument in enumerate(arguments):
        yield f"{title} takes {argument.name}"
        if argument.kind is not argument.KEYWORD_ONLY:
            yield f"{title} takes {argument.name} at {position}"
        if argument.default is argument.empty:
            yield f"needs {title}: {argument.name}"


def own_classes_in(annotation):
    found = [annotation] if inspect.isclass(annotation) and is_ours(annotation) else []
    return found + [cls for inner in typing.get_args(annotation) for cls in own_classes_in(inner)]


def is_ours(thing):
    return callable(thing) and str(getattr(thing, "__module__", "")).startswith("dedup.")


# The command line and the settings


def command_facts(command, name):
    title = f"command {name}"
    yield title
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for parameter in command.params:
        if parameter in arguments:
            labels = [f"argument {arguments.index(parameter)}"]
        else:
            value = "" if parameter.is_flag else " VALUE"
            labels = [flag + value for flag in (*parameter.opts, *parameter.secondary_opts)]
        for label in labels:
            yield f"{title} takes {label}"
            choices = getattr(parameter.type, "choices", ())
            yield from (f"{title} takes {label} = {choice}" for choice in choices)
        if parameter.required:
            yield f"needs {title}: {labels[0]}"
    for inner_name, inner in getattr(command, "commands", {}).items():
        yield from command_facts(inner, f"{name} {inner_name}")


def export_facts(store):
    for command in ("export", "export --customers"):
        table = CliRunner().invoke(main, [*command.split(), "--db", str(store)]).stdout
        for position, column in enumerate(table.splitlines()[0].split(",")):
            yield f"column {column} at {position} of dedup {command}"


def setting_facts(section, path=()):
    if not path:
        yield from (f"variable DEDUP_{name}" for name in SHORT_VARIABLES if is_read(name))
    for name, kind in typing.get_type_hints(type(section)).items():
        key, value = (*path, name), getattr(section, name)
        if attrs.has(type(value)):
            yield from setting_facts(value, key)
            continue
        yield f"setting {'.'.join(key)} defaults to {value!r}"
        yield from (f"setting {'.'.join(key)} may be {choice}" for choice in choices_in(kind))
        if is_read(variable := "__".join(key).upper()):
            yield f"variable DEDUP_{variable}"


def choices_in(kind):
    if typing.get_origin(kind) is typing.Literal:
        return typing.get_args(kind)
    return [choice for inner in typing.get_args(kind) for choice in choices_in(inner)]


def is_read(variable):
    """A variable is read if a made-up value changes the settings, or is refused as a value."""
    try:
        return dedup.Settings.load(environ={f"DEDUP_{variable}": "x"}) != dedup.Settings()
    except dedup.BadInput as error:
        return "is not a setting" not in str(error)


# The API and analytics


def route_facts(app):
    described = app.openapi()
    for method, path in routes_in(app):
        title = f"route {method} {re.sub(r'{[^}]*}', '{}', path)}"
        yield title
        if operation := described["paths"].get(path, {}).get(method.lower()):
            yield from operation_facts(title, operation, described["components"]["schemas"])


def routes_in(router):
    for route in router.routes:
        if included := getattr(route, "original_router", None):
            yield from routes_in(included)
        yield from ((method, route.path) for method in getattr(route, "methods", None) or ())


def operation_facts(title, operation, schemas):
    for parameter in operation.get("parameters", ()):
        if parameter["in"] == "query":
            yield f"{title} takes ?{parameter['name']}"
            if parameter["required"]:
                yield f"needs {title}: ?{parameter['name']}"
    bodies = {"takes body": operation.get("requestBody", {})}
    bodies |= {f"gives {code} body": reply for code, reply in operation["responses"].items()}
    for label, body in bodies.items():
        schema = body.get("content", {}).get("application/json", {}).get("schema", {})
        if body:
            yield from key_facts(f"{title} {label}", schema, schemas, label == "takes body")


def key_facts(title, schema, schemas, is_request):
    yield title
    if reference := schema.get("$ref"):
        schema = schemas[reference.rpartition("/")[2]]
    for inner in (*schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
        yield from key_facts(title, inner, schemas, is_request)
    for key, inner in schema.get("properties", {}).items():
        yield from key_facts(f"{title}.{key}", inner, schemas, is_request)
    if is_request:
        yield from (f"needs {title}: {key}" for key in schema.get("required", ()))


def analytics_facts(path):
    columns = """
        SELECT tables.name, columns.name, columns.cid
        FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
    """
    with closing(sqlite3.connect(path)) as database:
        for table, column, position in database.execute(columns):
            yield f"column {column} at {position} of {table}"


if __name__ == "__main__":
    sys.stdout.writelines(f"{fact}\n" for fact in sorted(surface()))
