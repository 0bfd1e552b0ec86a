"""`dedup demo`: the whole journey on invented bookings."""

import shlex
import sys
import tempfile
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import attrs
import click

from dedup.domain.errors import Refused
from dedup.domain.model.orders import CANCELLED, ORDERER, Order, Person
from dedup.entrypoints.cli import serve
from dedup.entrypoints.cli.output import print_summary, print_table, say

if TYPE_CHECKING:
    from dedup.entrypoints.library.deduplicator import Deduplicator

_KATARZYNA = Person(
    "P1", "Katarzyna", "Wierzbicka", "K", date(1988, 4, 17), ORDERER, "k.wierzbicka@example.com"
)
_MARIA = Person("P2", "Maria", "Wierzbicka", "K", date(2016, 9, 2))
_MARTA = attrs.evolve(_MARIA, id="P3", first_name="Marta")
_KASIA = attrs.evolve(_KATARZYNA, first_name="KASIA", last_name="WIERZBIKCA", phone="601 204 118")
_PIOTR = Person("P1", "Piotr", "Zalewski", "M", date(1979, 11, 30), ORDERER)


@click.command()
@click.option("--rows", type=click.IntRange(100, 10**6), default=5000, show_default=True)
@click.option("--folder", type=Path, help="An empty one for its databases.  [default: temporary]")
@click.option("--serve", "serving", is_flag=True, help="Then open the console on the result.")
@serve.port_option
@click.pass_context
def demo(context: click.Context, rows: int, folder: Path | None, serving: bool, port: int) -> None:
    """Run invented bookings through the whole system, with nothing to set up."""
    from dedup.demo.bookings import invent_bookings
    from dedup.demo.exchange import create_exchange, write_orders
    from dedup.entrypoints.library.deduplicator import Deduplicator
    from dedup.entrypoints.settings.settings import Settings

    # First, so that a missing extra or a taken port is told before the wait.
    listener = serve.listen(serve.LOOPBACK, port, Settings().console) if serving else None
    folder = folder or Path(tempfile.mkdtemp(prefix="dedup-demo-"))
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise Refused(f"{folder} is not empty. Name a new folder.")
    exchange, store, analytics = (
        folder / f"{name}.db" for name in ("exchange", "store", "analytics")
    )
    create_exchange(exchange)
    # Not the user's settings, which may name their real databases.
    settings = Settings(db=str(store), source_db=str(exchange), analytics_db=str(analytics))
    dedup = context.with_resource(Deduplicator.connect(settings=settings))
    runner = dedup.runner()

    def shop_writes(story: str, *orders: Order) -> None:
        say()
        say(story)
        now = datetime.now(UTC)
        write_orders(exchange, [attrs.evolve(o, modified_at=now, ordered_at=now) for o in orders])
        runner.run_once()
        _show_people(dedup)

    say(f"The shop has written {rows:,} invented people on orders. The runner takes them in:")
    write_orders(exchange, (booking.order for booking in invent_bookings(rows, seed=1)))
    print_summary(runner.run_once())
    shop_writes("A mother books with her twins.", Order("DEMO-1", [_KATARZYNA, _MARIA, _MARTA]))
    shop_writes(
        "She books again with one of them, as Kasia and with a typo. The merges get new ids.",
        Order("DEMO-2", [_KASIA, _MARIA]),
    )
    say(f"  Why one customer? {dedup.why(('DEMO-1', 'P1'), ('DEMO-2', 'P1')).reason}")
    shop_writes("The second order is handed over to someone else.", Order("DEMO-2", [_PIOTR]))
    shop_writes("It is then cancelled, and leaves analytics.", Order("DEMO-2", status=CANCELLED))

    report = dedup.report()
    say()
    say(
        f"Returning customers: {report.returning_customers:,} of the {report.customers:,} people "
        f"who order ({report.returning_share or 0:.0%}), and "
        f"{report.travellers.returning_share or 0:.0%} of everyone on an order."
    )
    if listener:
        say()
        serve.run_console(dedup, listener, serve.LOOPBACK)
    else:
        databases = ["--db", str(store), "--source", str(exchange), "--analytics", str(analytics)]
        _lead_on(databases, dedup.status().needs_review)


def _show_people(dedup: "Deduplicator") -> None:
    rows = []
    for row in dedup.export():
        if row.order_id.startswith("DEMO-") and row.customer_id:
            bookings = dedup.privacy.view(row.customer_id, operator="demo").bookings
            person = next(booking.person for booking in bookings if booking.key == row[:2])
            name = f"{person.first_name} {person.last_name}"
            rows.append(
                (f"  {row.order_id}", row.order_person_id, name, f"customer {row.customer_id}")
            )
    print_table(rows)


def _lead_on(databases: list[str], flagged: int) -> None:
    # By its full path, which works whether or not its environment is active.
    program = Path(sys.argv[0])
    command = [str(program)] if program.name == "dedup" else [sys.executable, "-m", "dedup"]
    say()
    say(f"{flagged:,} merges wait for review. See them, and the charts, in the console:")
    if not serve.has_web_extra():
        say("  (first install the project again with its `web` extra: pip install '.[web]')")
    say(f"  {shlex.join([*command, 'serve', *databases])}")


COMMANDS = (demo,)
