"""What only a real process shows."""

import os
import subprocess
import sys

DEDUP = [sys.executable, "-m", "dedup"]


def run(*arguments, **environment):
    return subprocess.run([*DEDUP, *arguments], capture_output=True, env=os.environ | environment)


def test_the_demo_needs_no_setup_ends_by_itself_and_leaves_a_sound_store(shell, tmp_path):
    done = run("demo", "--rows", "300", "--folder", "demo")
    assert (done.returncode, done.stderr) == (0, b"")
    databases = "--db demo/store.db --analytics demo/analytics.db"
    report = shell.json(f"report {databases}")
    told = f"Returning customers: {report['returning_customers']} of the {report['customers']} "
    assert report["returning_customers"] > 0
    assert told.encode() in done.stdout
    assert shell.json(f"check {databases} --source demo/exchange.db")["ok"]
    assert not (tmp_path / "dedup.db").exists()
    assert "not empty" in shell.error("demo --folder demo", status=1)


def test_a_terminal_without_polish_letters_still_gets_results(loaded):
    assert "Łucja,Żak".encode() in run("export", "--customers", PYTHONIOENCODING="cp1252").stdout
    done = run("customer", "2", PYTHONIOENCODING="cp1252")
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"?ucja" in done.stdout


def test_a_reader_that_has_had_enough_is_no_error(loaded):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*DEDUP, "export"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_failure_is_one_line_and_no_traceback(shell):
    done = run("status", "--db", "orders.csv")
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, b"", 1)


def test_help_loads_no_heavy_library():
    done = run("--help", PYTHONPROFILEIMPORTTIME="1")
    assert b"Usage: dedup" in done.stdout
    heavy = (b"sqlalchemy", b"alembic", b"fastapi", b"phonenumbers", b"openpyxl")
    assert [module for module in heavy if module in done.stderr] == []
