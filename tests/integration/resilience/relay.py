"""Stands between a client and a test's own PostgreSQL server, and can stop passing data on."""

import socket
from contextlib import ExitStack, suppress
from threading import Event, Thread

import sqlalchemy as sa


class Relay(ExitStack):
    """While frozen it accepts connections and data, as the kernel does for a stopped server."""

    def __init__(self, url):
        super().__init__()
        self._server, self._flowing = sa.make_url(url), Event()
        self._listener = self.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.callback(_hang_up, self._listener)
        self.callback(self.thaw)
        own = self._server.set(host="127.0.0.1", port=self._listener.getsockname()[1])
        self.url = own.render_as_string(hide_password=False)
        self.thaw()
        Thread(target=self._accept, daemon=True).start()

    def freeze(self):
        self._flowing.clear()

    def thaw(self):
        self._flowing.set()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                server = socket.create_connection((self._server.host, self._server.port or 5432))
                for ends in ((client, server), (server, client)):
                    Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, sender, receiver):
        with sender, suppress(OSError):
            while data := sender.recv(65536):
                self._flowing.wait()
                receiver.sendall(data)
        _hang_up(receiver)


def _hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
