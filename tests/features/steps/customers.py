"""What the store says about customers and links."""

from pytest_bdd import parsers, step, then

from tests.features.tables import LINK, as_cell, link_of, rows_of


def _name(customer):
    return f"{customer.first_name} {customer.last_name}"


@then(parsers.re(r'(?P<article>a|no) customer is called "(?P<name>.+)"'))
def customer_is_called(world, article, name):
    assert list(map(_name, world.dedup.customers())).count(name) == (1 if article == "a" else 0)


@then(parsers.parse('customer {customer_id:d} is still "{name}"'))
def customer_is_still(world, customer_id, name):
    customer = world.dedup.customer(customer_id)
    assert (customer.id, _name(customer)) == (customer_id, name)


@then(parsers.parse("customer {customer_id:d} is deleted"))
def customer_is_deleted(world, customer_id):
    assert world.dedup.customer(customer_id) is None


@then(parsers.parse("customer {customer_id:d} has:"))
def customer_has(world, customer_id, datatable):
    customer = world.dedup.customer(customer_id)
    assert customer.id == customer_id
    assert [[field, as_cell(getattr(customer, field))] for field, _ in datatable] == datatable


@then("the customers are:")
def customers_are(world, datatable):
    assert rows_of(datatable) == [
        {"customer": str(c.id), "links": as_cell(c.links), "flagged": "yes" if c.doubts else "no"}
        for c in world.dedup.customers()
    ]
    queue = [str(customer.id) for customer in world.dedup.review.queue()]
    assert queue == [row["customer"] for row in rows_of(datatable) if row["flagged"] == "yes"]


@then("there are no customers")
def no_customers(world):
    assert list(world.dedup.customers()) == []


@step(parsers.parse("the customer of {link} is flagged"))
def is_flagged(world, link):
    assert world.dedup.customer_for(*link_of(link)).needs_review


@step(parsers.parse("id {asked:d} leads to customer {customer_id:d}"))
def id_leads_to(world, asked, customer_id):
    assert world.dedup.customer(asked).id == customer_id


@then(parsers.parse("{link} is linked to customer {customer_id:d}"))
def is_linked(world, link, customer_id):
    customer = world.dedup.customer_for(*link_of(link))
    assert customer.id == customer_id
    assert link_of(link) in customer.links


@then(parsers.parse('{link} is linked to a new customer called "{name}"'))
def is_linked_to_new(world, link, name):
    customer = world.dedup.customer_for(*link_of(link))
    assert customer.id not in world.customer_ids
    assert (_name(customer), customer.links) == (name, (link_of(link),))


@then(parsers.parse("{link} is not linked"))
def is_not_linked(world, link):
    with world.store.reading() as uow:
        assert uow.links.get_many([link_of(link)]) == {}
    assert all(link_of(link) not in customer.links for customer in world.dedup.customers())


@then(parsers.parse('order "{order_id}" has no links'))
def has_no_links(world, order_id):
    with world.store.reading() as uow:
        assert uow.links.of_orders([order_id]) == []


@then(parsers.parse('order "{order_id}" is detached from customer {customer_id:d}'))
def is_detached(world, order_id, customer_id):
    assert order_id not in {key.order_id for key in world.dedup.customer(customer_id).links}
    with world.store.reading() as uow:
        assert customer_id not in {link.customer_id for link in uow.links.of_orders([order_id])}


@step(parsers.re(rf"(?P<a>{LINK}) and (?P<b>{LINK}) are (?P<count>one|two) customers?"))
def are_together(world, a, b, count):
    ids = {world.dedup.customer_for(*link_of(link)).id for link in (a, b)}
    assert len(ids) == (1 if count == "one" else 2)


@then("the skipped people are:")
def skipped_are(world, datatable):
    assert [[str(person.key), person.reason] for person in world.dedup.skipped()] == datatable


@then("nobody is skipped")
def nobody_is_skipped(world):
    assert world.dedup.skipped() == []
