"""Reads are answered while the store's writer is busy and many more wait for it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx2

from dedup import Deduplicator
from dedup.adapters.store.store import SqlStore
from tests.integration.web.examples import two_doubtful_merges
from tests.stores import on_sql

# More than the server has threads, and than its pool has connections.
WRITERS = 60


@on_sql
def test_no_read_queues_behind_writers(new_store_location, start):
    location = new_store_location()
    with Deduplicator.connect(location) as dedup:
        dedup.take(orders := two_doubtful_merges())
        known = orders[0].people[0]
        customer_id = dedup.customer_for(orders[0].id, known.id).id
    fields = ("first_name", "last_name", "gender", "birth_date")
    asked = {field: str(getattr(known, field)) for field in fields}
    server = start("serve", "--db", location)
    with (
        httpx2.Client(base_url=server.url, timeout=25) as client,
        ThreadPoolExecutor(WRITERS) as shop,
        closing(SqlStore(location)) as store,
    ):

        def send(number):
            body = {"orders": [{"id": f"new {number}", "people": [{"id": "1", **asked}]}]}
            return client.post("/api/orders", json=body, timeout=None).status_code

        with store.writing():
            writes = [shop.submit(send, number) for number in range(WRITERS)]
            for _ in range(3):
                assert client.post("/api/lookup", json=asked).json()["customer_id"] == customer_id
                for path in (
                    f"/api/resolve?customer_id={customer_id}",
                    "/metrics",
                    "/",
                    f"/customers/{customer_id}",
                    "/review",
                ):
                    assert client.get(path, follow_redirects=True).status_code == 200, path
            assert not any(write.done() for write in writes)
        assert {write.result() for write in writes} == {200}
    with Deduplicator.connect(location) as dedup:
        assert [entry.action for entry in dedup.privacy.access_log()].count("lookup") == 3


@on_sql
def test_what_was_viewed_beside_a_writer_is_on_record_in_order(new_store_location):
    location = new_store_location()
    with (
        closing(SqlStore(location)) as store,
        store.writing(),
        Deduplicator.connect(location) as viewer,
    ):
        viewer.privacy.record("view", "customer 1", operator="ola")
        viewer.privacy.record("view", "customer 2", operator="ola")
    with Deduplicator.connect(location) as dedup:
        dedup.privacy.record("view", "customer 3", operator="ola")
        subjects = [entry.subject for entry in dedup.privacy.access_log()]
    assert subjects == ["customer 3", "customer 2", "customer 1"]
