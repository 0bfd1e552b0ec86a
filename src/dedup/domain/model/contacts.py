"""Whose the e-mails and phones on a customer's profile are."""

import attrs


@attrs.frozen
class Contacts:
    """What is known of a customer's e-mails and phones, each written as on the profile."""

    # The newest that is the person's own, or None.
    best_email: str | None = None
    best_phone: str | None = None
    # Those that are given for many unrelated people, as a travel agency's are.
    agencies: tuple[str, ...] = ()
    # Those that reach another person, such as the orderer's copied onto a passenger.
    borrowed: tuple[str, ...] = ()
