"""Invented PESELs, and the key that tests hash them with."""

from stdnum.pl.pesel import calc_check_digit

KEY = "a key that only the tests use"


def pesel(born="1985-03-15", gender="K", serial=123):
    year, month, day = map(int, str(born).split("-"))
    digits = f"{year % 100:02}{month + 20 * (year >= 2000):02}{day:02}{serial:03}{gender == 'M':d}"
    return digits + calc_check_digit(digits)
