"""A link as one piece of text, for addresses and forms. Either id may hold a slash."""

from urllib.parse import unquote

from dedup.domain.model.orders import LinkKey


def link_text(key: LinkKey) -> str:
    """('2024/17', 'P1') is '2024/17/P1'."""
    return f"{key.order_id}/{key.order_person_id.replace('%', '%25').replace('/', '%2F')}"


def link_from(text: str) -> LinkKey:
    order_id, _, person_id = text.rpartition("/")
    return LinkKey(order_id, unquote(person_id))
