import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack

import attrs
import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright

from dedup import Deduplicator
from dedup.entrypoints.settings.settings import ConsoleSettings
from dedup.entrypoints.web.app import create_app
from tests.conftest import missing
from tests.integration.web.examples import two_doubtful_merges

BROWSER = {"Accept": "text/html", "Origin": "http://localhost"}


@pytest.fixture
def dedup():
    with Deduplicator.in_memory() as dedup:
        dedup.take(two_doubtful_merges())
        yield dedup


@pytest.fixture
def new_client(dedup):
    """Call it with console settings for a script's client; nothing here opens a socket."""

    def create(on=dedup, *, browser=False, peer="127.0.0.1", **console):
        on.settings = attrs.evolve(on.settings, console=ConsoleSettings(**console))
        return TestClient(
            create_app(on, on.runner(), local_user="ola"),
            base_url="http://localhost",
            headers=BROWSER if browser else None,
            client=(peer, 50000),
        )

    return create


@pytest.fixture
def script(new_client):
    return new_client()


@pytest.fixture
def console(new_client):
    return new_client(browser=True)


@attrs.frozen
class Served:
    url: str
    process: subprocess.Popen
    log_file: object

    def stop(self):
        """Its exit status and all that it wrote."""
        self.process.terminate()
        return self.process.wait(30), self.log_file.read_text("utf-8")


@pytest.fixture
def start(tmp_path):
    """Call it with a command's arguments for a real process, on a free port of its own."""
    with ExitStack() as stack:

        def run(*arguments):
            log = tmp_path / "server.log"
            process = subprocess.Popen(
                [sys.executable, "-m", "dedup", *map(str, arguments), "--port", "0"],
                cwd=tmp_path,
                stdout=stack.enter_context(log.open("w")),
                stderr=subprocess.STDOUT,
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            while not (found := re.search(r"console is at (\S+)/ ", log.read_text("utf-8"))):
                assert process.poll() is None, log.read_text("utf-8")
                time.sleep(0.05)
            return Served(found[1], process, log)

        yield run


@pytest.fixture
def eventually():
    def wait(condition):
        give_up = time.monotonic() + 60
        while not condition() and time.monotonic() < give_up:
            time.sleep(0.05)
        return condition()

    return wait


@pytest.fixture
def page():
    program = shutil.which("chromium") or missing("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program,
            # Chromium refuses to sandbox itself as root; False passes --no-sandbox.
            chromium_sandbox=os.geteuid() != 0,
            args=["--disable-background-networking", "--no-proxy-server"],
        )
        expect.set_options(timeout=30_000)
        yield browser.new_page(locale="en-GB")
        browser.close()
