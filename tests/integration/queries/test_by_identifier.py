"""A skipped person is found by a number that is their own."""

from dedup import Order, Person
from tests.pesels import KEY, pesel

HERS = pesel()


def test_a_skipped_person_is_found_by_their_own_pesel_until_it_is_gone(new_dedup):
    dedup, numbers = new_dedup(identifier_key=KEY), {"pesel": HERS}
    mother = Person("P1", "Anna", None, "K", "1985-03-15", identifiers=numbers)
    son = Person("P2", "Igor", None, "M", "2014-06-01", identifiers=numbers)
    dedup.take([Order("A", [mother, son]), Order("B", [mother])])

    def found():
        assert dedup.check() == []
        return [str(hit.skipped.key) for hit in dedup.find(HERS).hits]

    assert found() == ["A/P1", "B/P1"]
    assert dedup.find_skipped(f"anna {HERS}").hits[0].matches[1].field == "pesel"
    dedup.privacy.erase(("A", "P1"))
    assert "A/P1" not in found()
    dedup.rebuild(forget_identifiers=True)
    assert found() == []
