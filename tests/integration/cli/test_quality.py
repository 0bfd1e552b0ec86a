from datetime import datetime
from pathlib import Path

import attrs
import pytest

from dedup import Order, Person
from tests.exchanges import create_exchange, write_orders

WOMEN = ("Anna", "Ewa", "Halina", "Zofia", "Marta", "Alicja")
SURNAMES = (
    "Drozdek",
    "Kamyk",
    "Wrona",
    "Gajewicz",
    "Sowa",
    "Bąk",
    "Lis",
    "Mazur",
    "Pająk",
    "Cichy",
)
PEOPLE = [
    Person(
        "P1",
        WOMEN[n % 6],
        SURNAMES[n // 6],
        "K",
        f"{1940 + n}-03-{n % 27 + 1:02}",
        email=f"k{n}@poczta.example.com",
        phone=f"601482{n:03}",
        postal_code=f"87-{n:03}",
    )
    for n in range(60)
]


def sell(people):
    create_exchange("shop.db")
    at = [datetime.fromisoformat(f"2024-0{1 + n // 30}-05") for n in range(len(people))]
    write_orders(
        "shop.db", [Order(f"R{n}", [who], ordered_at=at[n]) for n, who in enumerate(people)]
    )


@pytest.mark.parametrize(
    ("mapping", "complaint"),
    [
        ('persons = {first_name = "last_name", last_name = "first_name"}', "look exchanged"),
        ('persons = {email = "phone", phone = "email"}', "email holds a phone"),
        ('persons = {lde_id = "postal_code"}', "lde_id holds a postal code"),
        ('genders = {male = ["K"], female = ["M"]}', "gender contradicts"),
    ],
)
def test_a_plainly_wrong_mapping_stores_nothing_unless_trusted(shell, mapping, complaint):
    sell(PEOPLE)
    Path("dedup.toml").write_text(settings := f'source_db = "shop.db"\n[source]\n{mapping}\n')
    assert complaint in shell("doctor", status=1).stdout
    for command in ("run --once", "reconcile"):
        assert "source.trust_mapping = true" in shell(command, status=1).stderr
    assert shell.json("status")["orders"] == 0

    Path("dedup.toml").write_text(settings + "trust_mapping = true")
    shell("doctor")
    shell("run --once")
    assert shell.json("status")["orders"] == 60


def test_a_file_is_judged_too(shell):
    rows = (f"{n},1,{who.last_name},{who.first_name},K,1980-02-03" for n, who in enumerate(PEOPLE))
    head = "order_id,order_person_id,first_name,last_name,gender,birth_date"
    Path("f.csv").write_text("\n".join([head, *rows]), "utf-8")
    assert "look exchanged" in shell.error("import f.csv", status=2)
    assert shell.json("import f.csv --trust-mapping --dry-run")["new"] == 60
    shell("import f.csv --column first_name=last_name --column last_name=first_name")


def test_the_profile_shows_when_the_form_broke_and_names_nobody(shell):
    broken = {"birth_date": "1990-06-15", "email": "brak@brak.pl"}
    agency = [attrs.evolve(who, phone="566221840") for who in PEOPLE[:30]]
    late = [attrs.evolve(who, **broken) for who in PEOPLE]
    sell([*agency, *late[:-2], *(attrs.evolve(who, phone="12", gender=None) for who in late[-2:])])
    shell("run --once --source shop.db")

    fields = {field["field"]: field for field in shell.json("profile")}
    counts = ("rows", "filled", "usable", "placeholders", "agency", "unreadable")
    assert [fields["email"][name] for name in counts] == [90, 90, 30, 60, 0, 0]
    assert [fields["phone"][name] for name in counts] == [90, 90, 58, 0, 30, 2]
    assert [fields["gender"][name] for name in counts] == [90, 88, 88, 0, 0, 0]
    assert [month["usable"] for month in fields["email"]["by_month"]] == [30, 0, 0]
    assert fields["birth_date"]["common"] == [{"value": "1990-06-15", "rows": 60}]
    shown = shell("profile").stdout
    assert "…840 (30)" in shown
    assert not [word for word in (*WOMEN, *SURNAMES, "566221840") if word in shown]
