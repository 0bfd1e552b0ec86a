"""The change feed through the API."""


def test_a_service_follows_the_feed(new_client, dedup):
    client = new_client(token="operators' secret", service_token="services' secret")
    assert client.get("/api/changes").status_code == 401
    client.headers["Authorization"] = "Bearer services' secret"
    first, *rest = client.get("/api/changes").json()
    assert first.keys() == {"cursor", "at", "kind", "customer_id", "other_ids"}
    assert [first["customer_id"], *(change["customer_id"] for change in rest)] == [
        customer.id for customer in dedup.customers()
    ]
    assert (
        client.get("/api/changes", params={"after": first["cursor"], "limit": 1}).json() == rest[:1]
    )
    assert client.get("/api/changes/latest").json() == {"cursor": rest[-1]["cursor"]}

    dedup.prune_changes(days=0)
    overtaken = client.get("/api/changes", params={"after": first["cursor"]})
    assert (overtaken.status_code, "from an export" in overtaken.text) == (409, True)
