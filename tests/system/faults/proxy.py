"""A loopback proxy that records a client's requests, and cuts its connection at one of them."""

import socket
import threading
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, Self

from harness.databases import TIMEOUT_SECONDS, Server
from system.faults import wire


@dataclass(frozen=True)
class Cut:
    """The server gets none of the request, all of it, or, as if it crashed, only its first statements."""

    request: int  # Counted from zero, over all connections.
    moment: Literal["before", "after", "within"]
    statements: int = 0  # How many, if within.

    def __str__(self) -> str:
        part = f", after its statement {self.statements}" if self.moment == "within" else ""
        return f"cut {self.moment} request {self.request}{part}"

    def delivered(self, message: wire.Message) -> bytes:
        if self.moment == "within":
            return wire.mysql_query("\n;".join(wire.statements(message.sql or "")[: self.statements]))
        return message.data if self.moment == "after" else b""


class Proxy:
    """Use it in a `with` statement, which ends once the server has closed every connection."""

    def __init__(self, database: Server, cut: Cut | None = None) -> None:
        self.requests: list[str] = []
        self._database, self._cut = database, cut
        self._counting = threading.Lock()
        self._closing = False
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._relays: list[threading.Thread] = []

    def environment(self) -> dict[str, str]:
        """The variables that send varve through the proxy."""
        return {"DB_HOST": "127.0.0.1", "DB_PORT": str(self._listener.getsockname()[1]), "DB_SSL": "false"}

    def __enter__(self) -> Self:
        self._acceptor.start()
        return self

    def __exit__(self, *_: object) -> None:
        # Closing the listener would not wake the thread that waits on it.
        self._closing = True
        socket.create_connection(self._listener.getsockname()).close()
        self._acceptor.join(TIMEOUT_SECONDS)
        self._listener.close()
        for relay in self._relays:
            relay.join(TIMEOUT_SECONDS)

    def _accept(self) -> None:
        while True:
            client, _ = self._listener.accept()
            if self._closing:
                client.close()
                return
            self._relays.append(threading.Thread(target=self._relay, args=(client,), daemon=True))
            self._relays[-1].start()

    def _relay(self, client: socket.socket) -> None:
        with client, socket.create_connection((self._database.host, int(self._database.port))) as server:
            for end in client, server:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            answers = threading.Thread(target=_pass_answers, args=(server, client), daemon=True)
            answers.start()
            with suppress(OSError):
                self._pass_requests(client, server)
            # The server finishes what it has, and then finds that the client is gone.
            with suppress(OSError):
                server.shutdown(socket.SHUT_WR)
            answers.join(TIMEOUT_SECONDS)

    def _pass_requests(self, client: socket.socket, server: socket.socket) -> None:
        read = wire.postgres_messages if self._database.dialect == "postgres" else wire.mysql_messages
        with client.makefile("rb") as stream:
            for message in read(stream):
                if message.sql is not None and (cut := self._count(message.sql)):
                    client.shutdown(socket.SHUT_RDWR)
                    server.sendall(cut.delivered(message))
                    return
                server.sendall(message.data)

    def _count(self, sql: str) -> Cut | None:
        """Gives the cut if it is due."""
        with self._counting:
            self.requests.append(sql)
            return self._cut if self._cut and self._cut.request == len(self.requests) - 1 else None


def _pass_answers(server: socket.socket, client: socket.socket) -> None:
    with suppress(OSError):
        while data := server.recv(1 << 16):
            with suppress(OSError):
                client.sendall(data)
    with suppress(OSError):
        client.shutdown(socket.SHUT_RDWR)
