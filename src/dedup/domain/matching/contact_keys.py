"""The form in which contacts are indexed, compared and judged."""

from collections.abc import Iterable
from typing import NewType

from dedup.domain.model.links import EMAIL
from dedup.domain.normalisation.emails import mailbox_of
from dedup.domain.normalisation.memo import Memo

# A contact with its kind, and an e-mail as its mailbox. A profile keeps what was written.
ContactKey = NewType("ContactKey", str)

_mailboxes = Memo[str, str](lambda contact: EMAIL + mailbox_of(contact.removeprefix(EMAIL)), 10_000)


def contact_keys(contacts: Iterable[str]) -> set[ContactKey]:
    """Return the keys of some written contacts: 'ola+lato@…' has that of 'ola@…'."""
    return {
        ContactKey(
            _mailboxes[contact]
            if contact[0] == "e" and ("+" in contact or "@g" in contact)
            else contact
        )
        for contact in contacts
    }
