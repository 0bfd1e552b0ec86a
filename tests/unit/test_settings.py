import re
import subprocess
import sys
import tomllib
import traceback
from pathlib import Path

import attrs
import pytest

from dedup.domain.errors import BadInput
from dedup.entrypoints.settings.keys import keys_of
from dedup.entrypoints.settings.settings import Settings, settings_template

URL = "postgresql://dedup:s3cret@localhost/shop"
KEYS = {key for key, kind in keys_of(Settings) if not attrs.has(kind)}
REFERENCE = Path(__file__).parents[2] / "docs" / "settings.md"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(text="", **environ):
    Path("dedup.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return Settings.load(environ=environ)


def refusal(text="", **environ):
    with pytest.raises(BadInput) as caught:
        load(text, **environ)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_no_file_and_no_environment_give_the_defaults():
    assert Settings.load(environ={}) == Settings()


def test_a_given_path_beats_dedup_config_which_beats_the_local_file():
    for file, name in [("given", "given"), ("named", "named"), ("dedup", "local")]:
        Path(f"{file}.toml").write_text(f'db = "{name}.db"')
    named = {"DEDUP_CONFIG": "named.toml"}
    assert Settings.load(Path("given.toml"), named).db == "given.db"
    assert Settings.load(None, named).db == "named.db"
    assert Settings.load(None, {}).db == "local.db"


def test_a_named_file_must_exist():
    with pytest.raises(BadInput, match=r"gone\.toml.*dedup init"):
        Settings.load(environ={"DEDUP_CONFIG": "gone.toml"})


def test_the_file_reaches_every_depth():
    settings = load("""
        phone_region = "de"
        scan.interval_seconds = 5
        source.orders.copy = ["kierunek"]
        source.statuses.sold = [2, "OK"]
        words.female_diminutives = { "Józefa" = ["Ziuta"] }
        words.name_spellings = [["Wiktoria", "Victoria"]]
        console.language = "en"
    """)
    assert settings.phone_region == "DE"
    assert settings.scan.interval_seconds == 5.0
    assert settings.source.orders.copy == ("kierunek",)
    assert settings.source.statuses.sold == ("2", "OK")
    assert settings.words.female_diminutives == {"Józefa": ("Ziuta",)}
    assert settings.words.name_spellings == (("Wiktoria", "Victoria"),)
    assert settings.console.language == "en"


def test_a_file_saved_by_notepad_is_read():
    text = '\ufeff[source.persons]\r\nfirst_name = "imię"\r\n'
    assert load(text).source.persons.first_name == "imię"


def test_a_file_in_another_encoding_is_refused():
    assert "Save it as UTF-8" in refusal('db = "żółw.db"'.encode("cp1250"))


def test_the_environment_overrides_only_the_keys_that_it_names():
    settings = load(
        'db = "file.db"\n[scan]\ninterval_seconds = 9\nbatch_orders = 7',
        DEDUP_DB="env.db",
        DEDUP_MERGE_IDS="keep-oldest",
        DEDUP_SCAN__INTERVAL_SECONDS="0.5",
        DEDUP_SOURCE__ORDERS__TABLE="zamowienia",
        DEDUP_CONSOLE__ALLOWED_HOSTS="a.example, b.example",
    )
    assert (settings.db, settings.merge_ids) == ("env.db", "keep-oldest")
    assert (settings.scan.interval_seconds, settings.scan.batch_orders) == (0.5, 7)
    assert settings.source.orders.table == "zamowienia"
    assert settings.console.allowed_hosts == ("a.example", "b.example")


def test_databases_and_tokens_have_short_variables():
    settings = load(DEDUP_SOURCE="s", DEDUP_ANALYTICS="a", DEDUP_TOKEN="1", DEDUP_SERVICE_TOKEN="2")
    assert (settings.source_db, settings.analytics_db) == ("s", "a")
    assert (settings.console.token, settings.console.service_token) == ("1", "2")


def test_empty_and_unrelated_variables_change_nothing():
    others = {"DEDUP_PORT": "80", "DEDUP_SERVICE_HOST": "x", "DEDUP_TEST_POSTGRES": "x"}
    assert load(DEDUP_DB="", **others) == Settings()


@pytest.mark.parametrize(
    ("text", "nearest"),
    [
        ('merge_id = "new"', "merge_ids?"),
        ('analytics = "a.db"', "analytics_db?"),
        ("[scna]", "scan?"),
        ("[scan]\ninterval = 1", "scan.interval_seconds?"),
        ('[source.persons]\nfirstname = "imie"', "source.persons.first_name?"),
        ('[source.items]\ntabel = "x"', "source.items.table?"),
        ('[source]\ndb = "x"', "source_db?"),
        ('token = "x"', "console.token?"),
        ('[console]\nmerge_ids = "new"', "merge_ids? It goes above the first [section]."),
    ],
)
def test_a_misspelt_or_misplaced_key_names_the_nearest_right_one(text, nearest):
    assert f"Did you mean {nearest}" in refusal(text)


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("DEDUP_TOKN", "DEDUP_TOKEN"),
        ("DEDUP_SCAN__INTERVAL", "DEDUP_SCAN__INTERVAL_SECONDS"),
        ("DEDUP_SCAN_BATCH_ORDERS", "DEDUP_SCAN__BATCH_ORDERS"),
    ],
)
def test_a_misspelt_variable_names_the_nearest_right_one(wrong, right):
    assert refusal(**{wrong: "1"}) == f"{wrong} is not a setting. Did you mean {right}?"


@pytest.mark.parametrize(
    ("key", "value", "remedy"),
    [
        ("db", "5", "must be text in quotes"),
        ("db", '""', "is empty"),
        ("console.token", '" "', "is empty"),
        ("upgrades", '"never"', 'must be "auto" or "manual"'),
        ("console.language", '"de"', 'must be "pl" or "en"'),
        ("phone_region", '"Poland"', "is not a country"),
        ("scan", "5", "must be a [section]"),
        ("source", '"x.db"', "must be a section, [source]. Give the database as source_db"),
        ("scan.interval_seconds", "true", "must be a number"),
        ("scan.interval_seconds", "inf", "must be a number"),
        ("scan.batch_orders", "1.5", "must be a whole number"),
        ("retries.attempts", "true", "must be a whole number"),
        ("retries.attempts", "0", "must be >= 1"),
        ("source.statuses.sold", '"OK"', "must be a list"),
        ("source.orders.copy", '"kierunek"', "must be a list"),
        ("words.titles", "[1]", "must be a list of quoted texts"),
        ("words.name_spellings", '["Ola", "Olla"]', "must be a list of lists"),
        ("words.male_diminutives", '{ Jan = "Janek" }', "must be a table of lists"),
        ("words.placeholder_birth_dates", '["1.1.1970"]', "must hold dates"),
    ],
)
def test_a_wrong_value_names_its_key_and_the_remedy(key, value, remedy):
    assert refusal(f"{key} = {value}").startswith(f"dedup.toml: {key} {remedy}")


def test_a_section_explains_its_own_refusal():
    assert "Europe/Warsaw" in refusal('source.time_zone = "Warszawa"')


def test_a_wrong_value_in_the_environment_blames_the_variable():
    message = refusal(DEDUP_RETRIES__ATTEMPTS="many")
    assert message.startswith("DEDUP_RETRIES__ATTEMPTS: retries.attempts must be a whole number")


def test_a_flag_is_validated_like_the_file():
    with pytest.raises(BadInput, match="phone_region"):
        attrs.evolve(Settings(), phone_region="XX")


@pytest.mark.parametrize(
    ("text", "environ"),
    [
        (f"db = {URL}", {}),
        (f'db = ["{URL}"]', {}),
        (f'source = "{URL}"', {}),
        (f'upgrades = "{URL}"', {}),
        (f'"{URL}" = 1', {}),
        ("", {"DEDUP_SCAN__BATCH_ORDERS": URL}),
        ("", {"DEDUP_CONFIG": URL}),
    ],
)
def test_no_error_repeats_a_password(text, environ):
    with pytest.raises(BadInput) as caught:
        load(text, **environ)
    assert "s3cret" not in "".join(traceback.format_exception(caught.value))


def test_printed_settings_hold_no_secret():
    names = ("DB", "SOURCE", "ANALYTICS", "TOKEN", "SERVICE_TOKEN")
    assert "s3cret" not in repr(load(**{f"DEDUP_{name}": URL for name in names}))


def with_defaults(template):
    return re.sub(r"(?m)^#(?=\w)", "", template)


def keys_in(table, section=()):
    for name, value in table.items():
        if (key := (*section, name)) in KEYS:
            yield key
        else:
            yield from keys_in(value, key)


def test_the_template_changes_nothing_and_shows_the_true_defaults():
    assert load(settings_template()) == Settings()
    assert load(with_defaults(settings_template())) == Settings()


def test_the_template_names_every_key_and_its_examples_are_valid():
    everything = re.sub(r"(?m)^# e\.g\. ", "", with_defaults(settings_template()))
    assert set(keys_in(tomllib.loads(everything))) == KEYS
    assert load(everything) != Settings()


def test_the_reference_names_every_key_that_has_no_page_of_its_own():
    reference = REFERENCE.read_text("utf-8")
    own = {key[-1] for key in KEYS if key[0] not in ("source", "files")}
    assert {name for name in own if f"`{name}`" not in reference} == set()


def test_the_examples_in_the_reference_load():
    examples = re.findall(r"```toml\n(.*?)```", REFERENCE.read_text("utf-8"), re.DOTALL)
    assert examples
    assert all(load(example) != Settings() for example in examples)


def test_reading_settings_imports_no_database_library():
    script = (
        "import sys; from dedup.entrypoints.settings.settings import Settings; Settings.load();"
        "print(*{'sqlalchemy', 'alembic', 'openpyxl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
