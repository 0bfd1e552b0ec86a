"""Settings made in Python are checked as the file's are."""

import math
import pickle
from collections.abc import Mapping
from pathlib import Path

import attrs
import pytest

from dedup import BadInput, ConsoleSettings, ExtraWords, RetryPolicy, ScanPolicy, Settings, Statuses
from dedup.domain.sections import checked
from dedup.entrypoints.settings.keys import keys_of


@pytest.mark.parametrize("key", [key for key, _ in keys_of(Settings)], ids=".".join)
def test_every_setting_refuses_a_value_of_another_type(key):
    value = object()
    for name in reversed(key):
        value = {name: value}
    with pytest.raises(BadInput, match=rf"^{'.'.join(key)} must be"):
        Settings(**value)


@pytest.mark.parametrize(
    ("cls", "name", "value"),
    [
        (Settings, "merge_ids", "keep_oldest"),
        (Settings, "upgrades", None),
        (Settings, "store_timeout_seconds", math.nan),
        (Settings, "scan", RetryPolicy()),
        (ScanPolicy, "vanished_orders", "delete"),
        (ScanPolicy, "batch_orders", 0),
        (ScanPolicy, "batch_orders", "500"),
        (ScanPolicy, "reconcile_seconds", -math.inf),
        (ConsoleSettings, "allowed_hosts", "dedup.example"),
        (ExtraWords, "male_diminutives", {"Jan": "Janek"}),
        (Statuses, "sold", "OK"),
    ],
)
def test_a_wrong_value_is_bad_input_that_names_its_key(cls, name, value):
    with pytest.raises(BadInput, match=f"^{name} must be") as caught:
        cls(**{name: value})
    # A bound that was not kept has always been a ValueError.
    assert isinstance(caught.value, ValueError)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(
    ("cls", "name", "given", "kept"),
    [
        (Settings, "db", Path("shop.db"), "shop.db"),
        (ScanPolicy, "interval_seconds", 5, 5.0),
        (RetryPolicy, "longest_delay_seconds", math.inf, math.inf),
        (ConsoleSettings, "max_request_bytes", 1e7, 10_000_000),
        (ConsoleSettings, "allowed_hosts", ["a.example"], ("a.example",)),
        (ExtraWords, "titles", {"mgr": 1}.keys(), ("mgr",)),
        (ExtraWords, "male_diminutives", {"Jan": {"Janek"}}, {"Jan": ("Janek",)}),
        (Statuses, "sold", [2, "OK"], ("2", "OK")),
    ],
)
def test_a_value_that_means_the_same_is_accepted(cls, name, given, kept):
    assert repr(getattr(cls(**{name: given}), name)) == repr(kept)


@attrs.frozen(field_transformer=checked)
class Shop:
    url: str
    scan: ScanPolicy = attrs.field(factory=ScanPolicy)


@attrs.frozen(field_transformer=checked)
class WithShops(Settings):
    shops: Mapping[str, Shop] = attrs.field(factory=dict)


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(text, **environ):
        Path("dedup.toml").write_text(text)
        return WithShops.load(environ=environ)

    monkeypatch.chdir(tmp_path)
    return load


def test_named_sections_come_from_the_file_and_the_environment(load):
    settings = load(
        "[shops.Old-shop.scan]\nbatch_orders = 7",
        DEDUP_SHOPS__OLD_SHOP__URL="old.db",
        DEDUP_SHOPS__NEW__URL="new.db",
    )
    assert settings.shops == {
        "Old-shop": Shop("old.db", ScanPolicy(batch_orders=7)),
        "new": Shop("new.db"),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[shops.old]", "shops.old.url is missing"),
        ('[shops]\nurl = "a"', r"shops.url must be a \[section\]"),
        ('[shops.old]\nulr = "a"', r"Did you mean shops.old.url\?"),
        ('[shops.old]\nurl = "a"\nscan.batch_orders = 0', "shops.old.scan.batch_orders must be"),
    ],
)
def test_a_mistake_in_a_named_section_names_its_whole_key(load, text, message):
    with pytest.raises(BadInput, match=message):
        load(text)
