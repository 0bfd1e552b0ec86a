from datetime import date

from attrs import evolve

from dedup import Person
from tests.integration.people import ANNA, JAN, book

LUKASZ = Person(
    "P1",
    "Łukasz",
    "Żak-O'Brien",
    "M",
    date(1981, 2, 14),
    email="l_zak@example.com",
    phone="601240118",
    lde_id="L-70412",
)


def test_a_customer_is_found_by_whatever_an_operator_has_to_hand(dedup):
    book(dedup, **{"ORD-7": LUKASZ})
    book(dedup, B=evolve(LUKASZ, last_name="Wilk", email="wilk@example.com"))
    book(dedup, C=evolve(JAN, email="lxzak@example.com"))
    finding = [
        *("lukasz", "ŁUKASZ", " żak  łuk ", "O'Brien", "Żak-O'Brien", "wilk", "lukasz 1981-02-14"),
        *("L_Zak@Example.com", "l_zak@", "601 240 118", "+48601240118", "0048 601-240-118"),
        *("ORD-7", "ord-7", "ORD-7/P1", "l-70412", "1", "2", "1981-02-14", "14.02.1981"),
    ]
    found = {text: [customer.id for customer in dedup.search(text)] for text in finding}
    assert found == {text: [2] for text in finding}


def test_odd_text_finds_nobody(dedup):
    book(dedup, A=LUKASZ)
    odd = ["", " ", "%", "_@", "%@%", "asz", "lukasz nowak", "' OR 1=1 --", "\\", "a\x00"]
    odd += ["\ud800", "9" * 30, "x" * 5000, "²", "31.02.1981", "A/P9"]
    assert [text for text in odd if dedup.search(text)] == []


def test_pages_of_results_neither_overlap_nor_skip(dedup):
    book(dedup, anna=JAN)
    book(dedup, **{f"X{n}": evolve(ANNA, birth_date=f"19{n}0-0{n}-1{n}") for n in range(1, 6)})
    pages = [[customer.id for customer in dedup.search("anna", offset, 4)] for offset in (0, 4, 8)]
    assert pages == [[1, 2, 3, 4], [5, 6], []]
