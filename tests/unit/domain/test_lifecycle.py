"""What an edit does to a link, and links to a profile. No store is needed."""

from datetime import date, timedelta

import pytest

from dedup import Customer
from dedup.domain.lifecycle.link_changes import Edit, LinkChanges
from dedup.domain.model.links import BECAME_ANOTHER_PERSON
from tests.matchers import matcher_for
from tests.unit.domain.people import NOW, links_of, person

LATER = NOW + timedelta(days=1)


def edit(link, *people, at=LATER):
    """Give the link's order these people, the first of them in its seat."""
    changes, new = LinkChanges(), links_of([list(people)])[0]
    return changes.seat(link.key, new.snapshot, link, at, matcher_for().comparer), changes


def stored(*people):
    return links_of([list(people)])[0].of_customer(7)


def test_the_same_data_again_changes_nothing():
    kind, changes = edit(stored(person()), person())
    assert (kind, changes) == (Edit.UNCHANGED, LinkChanges())


def test_a_new_companion_is_news_for_stage2_but_no_edit_of_the_person():
    kind, changes = edit(stored(person()), person(), person("Jan", "Lubański", "1980-01-02", "M"))
    assert (kind, changes.edited) == (Edit.UNCHANGED, set())
    assert [link.stamped_at for link in changes.arrived] == [NOW]


@pytest.mark.parametrize(
    "new",
    [person(last="Wrona"), person(first="Ania"), person(born="1985-03-16"), person(city="Ełk")],
)
def test_a_correction_keeps_the_link_and_its_customer(new):
    old = stored(person())
    kind, changes = edit(old, new)
    assert (kind, changes.edited, changes.replaced) == (Edit.CHANGED, {old.key}, [old])
    assert [(x.customer_id, x.since, x.stamped_at) for x in changes.arrived] == [(7, NOW, LATER)]


@pytest.mark.parametrize("new", [person(first="Teresa"), person(born="1955-03-15")])
def test_another_person_in_the_seat_inherits_nothing(new):
    old = stored(person(phone="601 240 118"))
    kind, changes = edit(old, new)
    assert (kind, changes.departed) == (Edit.ANOTHER_PERSON, [(old, BECAME_ANOTHER_PERSON)])
    assert [(x.customer_id, x.since, x.past_contacts) for x in changes.arrived] == [
        (None, LATER, ())
    ]


def test_a_replaced_phone_is_a_past_one_until_it_is_given_again():
    link = stored(person(phone="601 240 118", street="Polna 4", city="Radom"))
    (link,) = edit(link, person(phone="602 118 340"))[1].arrived
    assert link.past_contacts == ("p:+48601240118",)
    (link,) = edit(link, person(phone="601 240 118"))[1].arrived
    assert link.past_contacts == ("p:+48602118340",)


def test_a_profile_takes_the_newest_names_the_newest_address_given_and_every_contact():
    old, new = links_of(
        [
            person(phone="601 240 118", street="Polna 4", city="Radom"),
            person(last="Wrona", born="1985-03-16", phone="602 118 340"),
        ]
    )
    new = new._replace(stamped_at=LATER, past_contacts=("e:anna@wrona.example",))
    customer = Customer.from_links(7, [new, old])
    assert customer == Customer.from_links(7, [old, new])
    assert (customer.last_name, customer.birth_date) == ("Wrona", date(1985, 3, 16))
    assert (customer.street, customer.city) == ("Polna 4", "Radom")
    assert customer.phones == ("+48601240118", "+48602118340")
    assert customer.emails == ("anna@wrona.example",)
    assert customer.names == ("anna lubanska", "anna wrona")
