"""A source and a sink of your own: orders from a folder of JSON files, results in a dictionary.

Run it with `python examples/custom_ports.py`. docs/library.md has the contracts.
"""

import json
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

import attrs

from dedup import Deduplicator, Order, Person
from dedup.ports import AnalyticsOrder, Change, Delivery, Pairing, UnreadableOrder


class FolderSource:
    """A file for each order, named for it. The file's time is the order's."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def changes_since(self, moment: datetime | None) -> Iterator[Sequence[Change]]:
        changes = [Change(file.stem, _modified(file)) for file in self._folder.glob("*.json")]
        recent = [change for change in changes if moment is None or change.modified_at >= moment]
        yield sorted(recent, key=lambda change: change.modified_at)

    def read(self, order_ids: Collection[str]) -> Sequence[Order | UnreadableOrder]:
        return [_order(file) for file in self._folder.glob("*.json") if file.stem in order_ids]

    def ids_after(self, order_id: str | None, limit: int) -> Sequence[str]:
        ids = sorted(file.stem for file in self._folder.glob("*.json"))
        return [known for known in ids if order_id is None or known > order_id][:limit]


def _modified(file: Path) -> datetime:
    return datetime.fromtimestamp(file.stat().st_mtime, UTC)


def _order(file: Path) -> Order | UnreadableOrder:
    try:
        data = json.loads(file.read_bytes())
        people = [Person(**person) for person in data["people"]]
        return Order(file.stem, people, data["status"], _modified(file))
    except (ValueError, KeyError, TypeError):
        # It becomes a dead letter, and holds up no other order.
        return UnreadableOrder(file.stem, "The file is no order. Write it anew.", _modified(file))


class DictionarySink:
    def __init__(self) -> None:
        self._pairing: Pairing | None = None
        # Deleted orders keep their last delivery, or a late one would bring them back.
        self._latest: dict[str, Delivery] = {}

    def pairing(self) -> Pairing | None:
        return self._pairing

    def pair(self, pairing: Pairing) -> None:
        self._pairing = pairing

    def deliver(self, deliveries: Sequence[Delivery]) -> None:
        assert self._pairing is not None
        for delivery in deliveries:
            if delivery.version >= self._latest.get(delivery.order_id, delivery).version:
                self._latest[delivery.order_id] = delivery
            people = delivery.order.people if delivery.order else ()
            ids = [person.customer_id or 0 for person in people]
            self._pairing = attrs.evolve(
                self._pairing,
                version=max(self._pairing.version, delivery.version),
                customer_id=max([self._pairing.customer_id, *ids]),
            )

    def read(self, order_ids: Collection[str]) -> Mapping[str, AnalyticsOrder]:
        held = (self._latest[order_id] for order_id in order_ids if order_id in self._latest)
        return {delivery.order_id: delivery.order for delivery in held if delivery.order}

    def ids_after(self, order_id: str | None, limit: int) -> Sequence[str]:
        ids = sorted(self.read(self._latest))
        return [known for known in ids if order_id is None or known > order_id][:limit]


def main(folder: Path) -> None:
    def shop_writes(order_id: str, first_name: str, status: str = "sold") -> None:
        person = {"id": "P1", "first_name": first_name, "last_name": "Sieradzka", "gender": "K"}
        order = {"status": status, "people": [person | {"birth_date": "1977-01-19"}]}
        (folder / f"{order_id}.json").write_text(json.dumps(order))

    sink = DictionarySink()
    with Deduplicator.in_memory(source=FolderSource(folder), analytics=sink) as dedup:
        runner = dedup.runner()
        for order_id, first_name in (("A", "Joanna"), ("B", "Asia"), ("C", "Ewa")):
            shop_writes(order_id, first_name)
        (folder / "D.json").write_text("{")
        runner.run_once()
        shop_writes("C", "Ewa", "cancelled")
        runner.run_once()

        for order_id, order in sink.read(sink.ids_after(None, 10)).items():
            print(f"order {order_id}: customer {order.customer_id}")
        print("dead letters:", *(letter.order_id for letter in dedup.dead_letters.list()))
        print("problems:", len(dedup.check()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
