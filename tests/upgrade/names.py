"""Lists the names that a program can use. As a script, it prints those of any release.

Each name is a sentence, such as "dedup export takes --customers", with the word by which a manual
would show it. The word is empty for a name that is promised whether or not it is shown.
"""

import inspect
import json
import re
import sqlite3
import tempfile
import typing
from contextlib import closing
from enum import EnumType
from importlib import import_module
from pathlib import Path

import attrs
from click.testing import CliRunner

import dedup
from dedup.entrypoints.cli import main
from dedup.entrypoints.web.app import create_app


def names():
    with tempfile.TemporaryDirectory() as folder:
        store, analytics = Path(folder, "dedup.db"), Path(folder, "analytics.db")
        with dedup.Deduplicator.connect(store, analytics=analytics) as library:
            jan = dedup.Person("P1", "Jan", "Lis", "M", "1990-05-15")
            library.submit([dedup.Order("A", [jan])])
            library.process()
            runner = library.runner()
            return dict(
                [
                    *exported_types(),
                    *calls(library),
                    *commands(main, "dedup"),
                    *exported_columns(store),
                    *settings(dedup.Settings()),
                    *routes(create_app(library, runner).openapi()),
                    *((f"metric {kind.name}", kind.name) for kind in runner.registry.collect()),
                    *analytics_columns(analytics),
                ]
            )


def exported_types():
    for module in map(import_module, ("dedup", "dedup.ports", "dedup.testing")):
        for name in module.__all__:
            yield f"{module.__name__} exports {name}", ""
            kind = getattr(module, name)
            fields = attrs.fields_dict(kind) if attrs.has(kind) else getattr(kind, "_fields", ())
            for position, field in enumerate(fields):
                if not field.startswith("_"):
                    yield f"{name} has {field}", ""
                if name in ("Order", "Person", "Item"):
                    yield f"{name} has {field} at {position}", ""
            if isinstance(kind, EnumType):
                yield from ((f"{name} may be {member.value}", member.value) for member in kind)


def calls(library):
    parts = {"": library, "runner().": library.runner()}
    parts |= {f"{name}.": getattr(library, name) for name in ("review", "privacy", "dead_letters")}
    for path, part in parts.items():
        for name, call in inspect.getmembers(part, inspect.ismethod):
            if not name.startswith("_"):
                yield f"call {path}{name}", name
                for argument in inspect.signature(call).parameters:
                    yield f"call {path}{name} takes {argument}", argument


def commands(command, title):
    yield title, title.split()[-1]
    for flag in (flag for option in command.params for flag in option.opts if flag[0] == "-"):
        yield f"{title} takes {flag}", flag
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{title} {name}")


def exported_columns(store):
    for command in ("export", "export --customers"):
        table = CliRunner().invoke(main, [*command.split(), "--db", str(store)]).stdout
        for position, column in enumerate(table.splitlines()[0].split(",")):
            yield f"dedup {command} prints {column} at {position}", column


def settings(section, path=""):
    for name in typing.get_type_hints(type(section)):
        yield f"setting {path}{name}", name
        if attrs.has(type(value := getattr(section, name))):
            yield from settings(value, f"{path}{name}.")


def routes(described):
    for path, operations in described["paths"].items():
        for method, operation in operations.items():
            title = f"{method.upper()} {re.sub(r'{[^}]*}', '{}', path)}"
            yield title, ""
            for parameter in operation.get("parameters", ()):
                if parameter["in"] == "query":
                    yield f"{title} takes ?{parameter['name']}", parameter["name"]
            bodies = {"takes": operation.get("requestBody"), **operation["responses"]}
            for label in ("takes", "200"):
                content = (bodies.get(label) or {}).get("content", {})
                schema = content.get("application/json", {}).get("schema", {})
                yield from json_keys(
                    f"{title} {label} ", schema, described["components"]["schemas"]
                )


def json_keys(title, schema, schemas):
    if reference := schema.get("$ref"):
        schema = schemas[reference.rpartition("/")[2]]
    for inner in (*schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
        yield from json_keys(title, inner, schemas)
    for key, inner in schema.get("properties", {}).items():
        yield f"{title}.{key}", key
        yield from json_keys(f"{title}.{key}", inner, schemas)


def analytics_columns(path):
    query = """
        SELECT tables.name, columns.name
        FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
    """
    with closing(sqlite3.connect(path)) as database:
        yield from ((f"{table} has {column}", column) for table, column in database.execute(query))


if __name__ == "__main__":
    print(json.dumps({"from": dedup.__file__, "names": names()}))
