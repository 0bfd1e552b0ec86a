"""What a company can set: dedup.toml, overridden by the environment, then by flags."""

import os
import re
import tomllib
from collections.abc import Mapping
from datetime import date
from importlib.resources import files
from ipaddress import ip_network
from pathlib import Path
from typing import Any, Literal, Self
from zoneinfo import ZoneInfo

import attrs

from dedup.adapters.exchange.layout import SourceLayout
from dedup.adapters.files.options import FileOptions
from dedup.application.policy import RetentionPolicy, RetryPolicy, ScanPolicy
from dedup.application.rulebook import RULE_SETTINGS, as_recorded
from dedup.domain.errors import BadInput
from dedup.domain.matching.rules import POLICIES_OF
from dedup.domain.model.identifiers import Identifier
from dedup.domain.model.orders import Person
from dedup.domain.model.sources import is_source_name
from dedup.domain.sections import UNSET_TABLE, Unset, WrongSetting, checked, section_from, unset
from dedup.domain.vocabulary import ExtraWords
from dedup.entrypoints.settings.environment import overrides_in
from dedup.entrypoints.settings.keys import explain

DEFAULT_FILE = Path("dedup.toml")


_NO_WORDS = ExtraWords()


def _not_blank(_: object, field: "attrs.Attribute[Any]", value: str | None) -> None:
    if value is not None and not value.strip():
        raise WrongSetting(field.name, "is empty. Give it a value, or leave it out.")


def _in_capitals(text: str) -> str:
    return str.upper(text)


def _known_region(_: object, field: "attrs.Attribute[str]", region: str) -> None:
    # Slow to import, so the default doesn't pay for it.
    if region != field.default:
        import phonenumbers

        if region not in phonenumbers.SUPPORTED_REGIONS:
            raise WrongSetting(
                field.name, "is not a country. Use a two-letter code, such as PL, DE or GB."
            )


def _known_policies(_: object, __: object, policies: Mapping[str, str]) -> None:
    for name, policy in policies.items():
        if name not in POLICIES_OF:
            raise WrongSetting(
                ("rules", name), f"takes no policy. These do: {', '.join(POLICIES_OF)}."
            )
        if policy not in POLICIES_OF[name]:
            choices = " or ".join(f'"{choice}"' for choice in POLICIES_OF[name])
            raise WrongSetting(("rules", name), f"must be {choices}.")


def _known_zone(_: object, field: "attrs.Attribute[str]", zone: str) -> None:
    try:
        ZoneInfo(zone)
    except (LookupError, ValueError, OSError):
        raise WrongSetting(field.name, "is unknown. Try Europe/Warsaw or UTC.") from None


def _iso_birth_dates(_: object, field: "attrs.Attribute[ExtraWords]", words: ExtraWords) -> None:
    try:
        for written in words.placeholder_birth_dates:
            date.fromisoformat(written)
    except ValueError:
        raise WrongSetting(
            (field.name, "placeholder_birth_dates"), 'must hold dates such as "1970-01-01".'
        ) from None


def _identifier_names(_: object, field: "attrs.Attribute[Any]", added: Mapping[str, Any]) -> None:
    for name in added:
        if not re.fullmatch("[a-z][a-z0-9_]{0,39}", name) or name in attrs.fields_dict(Person):
            raise WrongSetting(
                (field.name, name),
                "cannot be an identifier's name. Use up to 40 small letters, digits and "
                "underscores, and no name of a person's own field.",
            )


def _networks(_: object, field: "attrs.Attribute[Any]", addresses: tuple[str, ...]) -> None:
    try:
        for address in addresses:
            ip_network(address, strict=False)
    except ValueError:
        raise WrongSetting(
            field.name, 'must hold addresses or networks, such as "10.0.0.7" or "10.0.0.0/24".'
        ) from None


def _source_names(_: object, field: "attrs.Attribute[Any]", sources: Mapping[str, object]) -> None:
    if not all(map(is_source_name, sources)):
        raise WrongSetting(
            field.name, "has a name that is not 1 to 40 letters, digits, hyphens or underscores."
        )
    if len(set(map(str.casefold, sources))) < len(sources):
        raise WrongSetting(field.name, "has two names that differ only by capitals. Change one.")


@attrs.frozen(field_transformer=checked)
class NamedSource(SourceLayout):
    """One more exchange database, `[sources.NAME]`. It takes nothing over from `[source]`."""

    # None where a program hands the database to `Deduplicator.connect` itself.
    url: str | None = attrs.field(default=None, repr=False, validator=_not_blank)


@attrs.frozen(field_transformer=checked)
class RoleGroups:
    """The groups of a sign-in proxy whose members have each role, `[console.roles]`."""

    viewer: tuple[str, ...] = ()
    reviewer: tuple[str, ...] = ()
    admin: tuple[str, ...] = ()


def _with_its_headers(
    console: "ConsoleSettings", field: "attrs.Attribute[RoleGroups]", roles: RoleGroups
) -> None:
    # Half of this setup would make everyone an admin, or nobody anything.
    named = any(attrs.astuple(roles))
    if (named or console.groups_header) and not (
        named and console.groups_header and console.user_header
    ):
        raise WrongSetting(
            field.name,
            "goes together with console.groups_header and console.user_header. Set all three.",
        )


@attrs.frozen(field_transformer=checked)
class ConsoleSettings:
    token: str | None = attrs.field(default=None, repr=False, validator=_not_blank)
    service_token: str | None = attrs.field(default=None, repr=False, validator=_not_blank)
    metrics_token: str | None = attrs.field(default=None, repr=False, validator=_not_blank)
    user_header: str | None = attrs.field(default=None, validator=_not_blank)
    trusted_proxies: tuple[str, ...] = attrs.field(default=(), validator=_networks)
    allowed_hosts: tuple[str, ...] = ()
    # None: the browser's.
    language: Literal["pl", "en"] | None = None
    max_request_bytes: int = attrs.field(default=5_000_000, validator=attrs.validators.ge(10_000))
    viewer_token: str | None = attrs.field(default=None, repr=False, validator=_not_blank)
    reviewer_token: str | None = attrs.field(default=None, repr=False, validator=_not_blank)
    groups_header: str | None = attrs.field(default=None, validator=_not_blank)
    roles: RoleGroups = attrs.field(factory=RoleGroups, validator=_with_its_headers)


@attrs.frozen(field_transformer=checked)
class Settings:
    """Every setting has a default. `template.toml` says what each is for."""

    # A database's URL may hold a password, so none is shown.
    db: str = attrs.field(default="dedup.db", repr=False, validator=_not_blank)
    upgrades: Literal["auto", "manual"] = unset("auto")
    merge_ids: Literal["new", "keep-oldest"] = unset("new")
    phone_region: str = attrs.field(
        default=unset("PL"), converter=_in_capitals, validator=_known_region
    )
    source_db: str | None = attrs.field(default=None, repr=False, validator=_not_blank)
    analytics_db: str | None = attrs.field(default=None, repr=False, validator=_not_blank)
    analytics_schema: str | None = attrs.field(default=None, validator=_not_blank)
    store_timeout_seconds: float = attrs.field(default=60.0, validator=attrs.validators.ge(1))
    source: SourceLayout = attrs.field(factory=SourceLayout)
    scan: ScanPolicy = attrs.field(factory=ScanPolicy)
    retries: RetryPolicy = attrs.field(factory=RetryPolicy)
    files: FileOptions = attrs.field(factory=FileOptions)
    words: ExtraWords = attrs.field(default=_NO_WORDS, validator=_iso_birth_dates)
    console: ConsoleSettings = attrs.field(factory=ConsoleSettings)
    identifiers: Mapping[str, Identifier] = attrs.field(
        default=UNSET_TABLE, validator=_identifier_names, hash=False
    )
    # Also without `load`, or a program would leave unread what the command line reads.
    identifier_key: str | None = attrs.field(
        factory=lambda: os.environ.get("DEDUP_IDENTIFIER_KEY", "").strip() or None,
        repr=False,
        validator=_not_blank,
    )
    sources: Mapping[str, NamedSource] = attrs.field(
        factory=dict, validator=_source_names, hash=False
    )
    retention: RetentionPolicy = attrs.field(factory=RetentionPolicy)
    report_time_zone: str = attrs.field(default=unset("UTC"), validator=_known_zone)
    incomplete: Literal["skip", "attach"] = unset("skip")
    # What becomes of the merges of a rule that flags, by its name.
    rules: Mapping[str, str] = attrs.field(factory=dict, validator=_known_policies, hash=False)
    # None: one for a host, which then gets no further process. The command line takes the cores.
    workers: int | None = attrs.field(
        default=None, validator=attrs.validators.optional(attrs.validators.ge(1))
    )

    @property
    def has_sources(self) -> bool:
        """Whether any exchange database is set."""
        return self.source_db is not None or bool(self.sources)

    @property
    def zone(self) -> str | None:
        """The zone in which days and years are counted, if these settings imply one."""
        if not isinstance(self.report_time_zone, Unset):
            return self.report_time_zone
        layouts: list[SourceLayout] = [*self.sources.values()]
        layouts += [self.source] if self.source_db or self.source != SourceLayout() else []
        zones = {layout.time_zone for layout in layouts}
        return "UTC" if len(zones) > 1 else next(iter(zones), None)

    @property
    def given_rules(self) -> dict[str, Any]:
        """Those of the store's own settings that were given, with each word list as one."""
        lists = {
            f"words.{name}": words
            for name, words in attrs.asdict(self.words, recurse=False).items()
        }
        # `ExtraWords()` says that there are none.
        none = all(isinstance(own, Unset) for own in lists.values())
        own = {name: getattr(self, name) for name in RULE_SETTINGS}
        own |= {f"rules.{name}": policy for name, policy in self.rules.items()}
        given = {
            name: value for name, value in (own | lists).items() if not isinstance(value, Unset)
        }
        return as_recorded(lists | given if none and self.words is not _NO_WORDS else given)

    @property
    def named_columns(self) -> set[str]:
        """The further columns that a setting asks to keep, whatever they hold."""
        tables = [
            table
            for layout in (self.source, *self.sources.values())
            for table in (layout.orders, layout.items)
        ]
        copied = {name for table in tables for name in table.copy or ()}
        return copied.union(self.files.order_columns or (), self.retention.columns)

    @classmethod
    def load(
        cls, path: str | os.PathLike[str] | None = None, environ: Mapping[str, str] | None = None
    ) -> Self:
        """Read `path`, else DEDUP_CONFIG, else ./dedup.toml if any; then the environment."""
        environ = os.environ if environ is None else environ
        path = Path(path) if path else _usual_file(environ)
        table = _read(path) if path else {}
        overrides = list(overrides_in(environ, cls, table))
        for override in overrides:
            override.write_into(table)
        # A section's heading alone, as `dedup init` writes it, gives nothing.
        if table.get("words") == {}:
            del table["words"]
        try:
            return section_from({"identifier_key": None, **table}, cls)
        except WrongSetting as error:
            variables = {override.key: override.variable for override in overrides}
            origin = variables.get(error.key, path or "The environment")
            raise BadInput(f"{origin}: {explain(error, cls)}") from None


def settings_template() -> str:
    """The commented file that `dedup init` writes. As it stands, it changes nothing."""
    return files(__package__).joinpath("template.toml").read_text("utf-8")


def _usual_file(environ: Mapping[str, str]) -> Path | None:
    if named := environ.get("DEDUP_CONFIG"):
        return Path(named)
    return DEFAULT_FILE if DEFAULT_FILE.exists() else None


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        # A database's URL given in the path's place must not reach a log.
        shown = "" if ":/" in str(path)[2:] else f" {path}"
        raise BadInput(
            f"Cannot read the settings file{shown}: {error.strerror}. "
            "Check the path, or write a new file with `dedup init`."
        ) from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise BadInput(
            f"{path} is not valid TOML: {error}. Write each key once, "
            "and put text in quotes: 'single' ones if it holds a backslash."
        ) from None
