"""Erasing and expiring where one person or one order is very large."""

import csv
from datetime import date, timedelta
from random import Random

from benchmarks.commands import CHECKOUT
from benchmarks.setting import print_row

_COACH = 40
_SYLLABLES = [first + second for first in "bcdfgklmnprstwz" for second in "aeiouy"]
_FIRST_NAMES = ("Anna", "Maria", "Ewa", "Zofia", "Barbara", "Joanna", "Marta", "Teresa")


def _stranger(dice):
    surname = "".join(dice.choices(_SYLLABLES, k=3)).title() + "ska"
    return dice.choice(_FIRST_NAMES), surname, _born(dice.randrange(20_000))


def _born(days):
    return date(1945, 1, 1) + timedelta(days)


def _guide(coaches, dice):
    guide = ("Honorata", "Wilczek", _born(12_000))
    return [[guide, *(_stranger(dice) for _ in range(_COACH))] for _ in range(coaches)]


def _one_name(seats, dice):
    return [[("Anna", "Nowak", _born(days)) for days in dice.sample(range(20_000), seats)]]


def _charter(seats, dice):
    return [[_stranger(dice) for _ in range(seats)]]


_EXPIRE = ("expire", "--years", "5", "--yes")
# Each shape: its orders, its smaller size, and the command.
SHAPES = {
    "erasing a guide of {} coaches": (_guide, 35, ("erase", "1", "--yes")),
    "expiring an order with one name on {} seats": (_one_name, 50, _EXPIRE),
    "expiring a charter of {} seats": (_charter, 400, _EXPIRE),
}


def large_erasures(setting):
    """Time each shape at one and ten times the size, and then a reading of the same orders."""
    for name, (shape, size, command) in SHAPES.items():
        small, large = (_timed(setting, CHECKOUT, shape, n, command) for n in (size, 10 * size))
        earlier = _timed(setting, setting.earlier, shape, size, command)
        jobs = name.format(f"{size:,} and {10 * size:,}"), "reading those orders again"
        for job, once, tenfold, before in zip(jobs, small, large, earlier, strict=True):
            print_row(
                job,
                f"{once}; {tenfold}",
                f"{setting.earlier.name}, the first: {before}",
                "at most 10 × for ten times the size",
                tenfold.seconds <= 10 * once.seconds,
            )


def _timed(setting, revision, shape, size, command):
    file, store = setting.folder / "erasures.csv", ["--db", setting.new_database()]
    with file.open("w", newline="") as out:
        writer = csv.writer(out)
        names = "order_id order_person_id first_name last_name birth_date gender ordered_at email"
        writer.writerow(names.split())
        for number, people in enumerate(shape(size, Random(1))):
            for seat, person in enumerate(people):
                email = f"osoba{number}x{seat}@example.com"
                writer.writerow([number, f"P{seat:05}", *person, "K", "2009-03-01", email])
    revision.dedup("import", file, *store)
    return revision.dedup(*command, *store), revision.dedup("import", file, *store)
