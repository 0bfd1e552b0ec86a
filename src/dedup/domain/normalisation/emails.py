"""E-mail addresses, in lower case."""

import re

from dedup.domain.vocabulary import Vocabulary

_GAP = r"\s,;:<>()\"@"
_ADDRESS = re.compile(rf"(?<![^{_GAP}])([^{_GAP}]+)@([^{_GAP}.]+(?:\.[^{_GAP}.]+)+)")
_GMAIL = ("gmail.com", "googlemail.com")


def mailbox_of(address: str) -> str:
    """Give the mailbox that an address delivers to: 'ola+lato@example.com' is Ola's."""
    name, _, domain = address.partition("@")
    name = name.partition("+")[0] or name
    # Gmail ignores dots.
    return f"{name.replace('.', '')}@{_GMAIL[0]}" if domain in _GMAIL else f"{name}@{domain}"


class Emails:
    def __init__(self, words: Vocabulary) -> None:
        self._mailboxes = {mailbox.lower() for mailbox in words.placeholder_mailboxes}
        self._domains = {domain.lower() for domain in words.placeholder_email_domains}

    def read(self, text: str) -> list[str]:
        """'Jan <Jan@Example.com>; brak@brak.pl' gives ['jan@example.com']."""
        return [
            f"{mailbox}@{domain}"
            for mailbox, domain in _ADDRESS.findall(text.lower())
            if mailbox not in self._mailboxes and domain not in self._domains
        ]

    def is_placeholder(self, text: str) -> bool:
        return bool(_ADDRESS.search(text.lower())) and not self.read(text)
