"""What each kind of identifier proves, and when it proves nothing."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dedup.application.rulebook import Rules
from dedup.domain.matching.grouping import group_links
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.decisions import Decision
from dedup.domain.model.identifiers import Identifier
from dedup.domain.normalisation.identifiers import Identifiers
from tests.matchers import matcher_for
from tests.pesels import KEY, pesel
from tests.unit.domain.people import NOW, group_of, links_of, outcome, person

NUMBERS = Identifiers(key=KEY)
ANNAS, NAMESAKES = pesel(), pesel(serial=456)
MAREKS, KACPERS = pesel("1980-01-02", "M"), pesel("2012-04-15", "M")


def holder(*fields, lde_id=None, **numbers):
    return person(*fields, lde_id=lde_id, identifiers=NUMBERS.as_stored(numbers))


def marek(**numbers):
    return holder("Marek", "Lubański", "1980-01-02", "M", **numbers)


def kacper(**numbers):
    return holder("Kacper", "Lubański", "2012-04-15", "M", **numbers)


@pytest.mark.parametrize(
    ("name", "written", "same"),
    [
        ("pesel", "04250664201", "4250664201"),
        ("pesel", pesel("2000-01-09"), pesel("2000-01-09")[2:]),
        ("pesel", "85031612341", " 850316-12341 "),
        ("pesel", "85031612341", "85031612341.0"),
        ("passport", "FE 481920", "fe481920"),
        ("loyalty_card", "0077001", "77001"),
    ],
)
def test_a_number_is_the_same_however_it_was_typed(name, written, same):
    assert NUMBERS.hashed(name, written) == NUMBERS.hashed(name, same) is not None


@pytest.mark.parametrize(
    ("name", "written"),
    [
        *(("pesel", text) for text in ("69100439024", "00000000000", "11111111116", "8,50E+10")),
        *(("passport", text) for text in ("brak", "-", "AA0000000", "XX1234567", "9" * 7)),
        ("passport", "EA1029384" * 10),
        ("loyalty_card", "0"),
    ],
)
def test_an_invalid_number_or_a_filler_is_dropped(name, written):
    assert NUMBERS.as_stored({name: written}) == {}


def test_a_number_that_its_check_cannot_read_holds_up_nothing():
    lithuanian = Identifiers({"code": Identifier("exclusive", "lt.asmens")}, KEY)
    assert lithuanian.hashed("code", "33309240064")[1:] == ("1933-09-24", "")
    # Valid, but python-stdnum raises when it is asked for the birth date.
    assert lithuanian.hashed("code", "90000000135") is None


def test_a_hash_depends_on_the_key_and_the_name_and_is_not_hashed_again():
    stored = NUMBERS.as_stored({"passport": "EA1029384", "loyalty_card": "EA1029384"})
    assert len(set(stored.values())) == 2
    assert NUMBERS.as_stored(stored) == stored
    other = Identifiers(key="another").as_stored({"passport": "EA1029384"})
    assert other["passport"] != stored["passport"]
    assert Identifiers().as_stored({"passport": "EA1029384"}) == {}


def test_the_fingerprint_covers_the_kinds_and_not_the_key():
    plain, visa = Rules({}, None, Matcher).fingerprint, {"visa": {"kind": "personal"}}
    assert Rules({}, "a key", Matcher).fingerprint == plain
    assert Rules({"identifiers": visa}, None, Matcher).fingerprint != plain


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (holder("Anna", "Zielińska", pesel=ANNAS), "merged"),
        (holder("Anna", "Lubańska", "1987-11-30", pesel=ANNAS), "merged"),
        (holder("Anna", "Lubańska", "2010-11-30", pesel=ANNAS), "flagged"),
        (holder("Marta", pesel=ANNAS), "flagged"),
        (holder("Marta", "Lubańska", "2010-11-30", pesel=ANNAS), "apart"),
        (holder("Anna", "Zielińska", None, None, pesel=ANNAS), "merged"),
        (holder("Marta", "Lubańska", None, None, pesel=ANNAS), "apart"),
        (holder(pesel=NAMESAKES), "apart"),
        (holder(pesel=NAMESAKES, lde_id="L1"), "apart"),
        (holder("Ania", pesel=NAMESAKES, lde_id="L1"), "apart"),
        (holder(pesel=MAREKS), "merged"),
        (holder(pesel=pesel("2090-01-01")), "merged"),
    ],
)
def test_a_pesel_joins_and_parts_unless_it_is_on_the_wrong_person(other, expected):
    assert outcome(holder(pesel=ANNAS, lde_id="L1"), other) == expected


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (holder("Anna", "Zielińska", passport="EA1029384"), "merged"),
        (holder("Anna", "Lubańska", "2010-11-30", passport="EA1029384"), "flagged"),
        (holder("Marta", passport="EA1029384"), "apart"),
        (holder("Anna", "Zielińska", "2010-11-30", passport="EA1029384"), "apart"),
        (holder(passport="EK5647382"), "merged"),
        (holder("Anna", "Zielińska", loyalty_card="RC77002"), "flagged"),
        (holder("Marta", loyalty_card="RC77002"), "apart"),
    ],
)
def test_a_passport_is_strong_evidence_and_a_card_only_support(other, expected):
    assert outcome(holder(passport="EA1029384", loyalty_card="RC77002"), other) == expected


@pytest.mark.parametrize("between", [holder(), holder("Ania"), holder(lde_id="L1")])
def test_no_chain_joins_two_pesels_and_the_row_between_them_is_flagged(between):
    orders = [holder(pesel=ANNAS, lde_id="L1"), holder(pesel=NAMESAKES, lde_id="L1"), between]
    groups = group_links(links_of(orders), [], matcher_for()).groups
    assert sorted(len(group.links) for group in groups) == [1, 2]
    assert [doubt.rule for doubt in group_of(orders, 2).doubts] == ["fits_two_people"]


@pytest.mark.parametrize(
    "mistakes",
    [
        [[kacper(pesel=MAREKS), marek(pesel=MAREKS)]],
        [[kacper(pesel=MAREKS), marek()]],
        [kacper(pesel=MAREKS), marek(pesel=MAREKS)],
    ],
)
def test_a_fathers_pesel_on_his_son_neither_joins_them_nor_splits_the_son(mistakes):
    son = group_of([kacper(pesel=KACPERS), *mistakes])
    assert [link.snapshot.person.first_name for link in son.links] == ["Kacper", "Kacper"]


def test_a_pesel_copied_onto_the_family_still_counts_for_the_one_it_describes():
    family = [holder(pesel=ANNAS), kacper(pesel=ANNAS)]
    assert outcome(family, holder("Anna", "Zielińska", pesel=ANNAS)) == "merged"


@pytest.mark.parametrize("number", [{"pesel": ANNAS}, {"passport": "EA1029384"}])
def test_a_number_given_to_both_twins_counts_for_neither(number):
    twins = [holder(**number), holder("Marta", **number)]
    assert outcome(twins, holder("Anna", "Zielińska", **number)) == "apart"


def test_one_person_in_two_roles_keeps_the_number():
    order = [holder("Anna", "Lubańska", None, None, pesel=ANNAS), holder(pesel=ANNAS)]
    assert len(group_of([order, holder("Anna", "Zielińska", pesel=ANNAS)]).links) == 3


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["Anna", "Ania", "Ana", "Marta"]),
            st.sampled_from(["Lubańska", "Lubanksa", "Wrona"]),
            st.sampled_from([None, "L1"]),
            st.sampled_from([None, "EA1029384"]),
            st.sampled_from([None, ANNAS, NAMESAKES]),
        ),
        min_size=4,
        max_size=8,
    ),
    st.lists(st.sets(st.integers(0, 3), min_size=2, max_size=2), max_size=2),
)
def test_each_pesel_is_in_one_customer_and_no_customer_has_two(rows, decided_same):
    links = links_of(
        holder(first, last, lde_id=lde_id, passport=passport, pesel=number)
        for first, last, lde_id, passport, number in rows
    )
    decisions = [
        Decision(1, "same", links[min(pair)].key, links[max(pair)].key, "ola", NOW)
        for pair in decided_same
    ]
    held = [
        {rows[int(link.key.order_id)][-1] for link in group.links} - {None}
        for group in group_links(links, decisions, matcher_for()).groups
    ]
    assert max(map(len, held)) <= 1
    assert sum(map(len, held)) == len(set().union(*held))
