"""Splits what a client sends to PostgreSQL or MySQL into requests. There is no TLS and no compression."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedIOBase

_TOKEN = re.compile(
    r"""'(?:[^'\\]|\\.)*'|"[^"]*"|`[^`]*`|\$(\w*)\$.*?\$\1\$|--[ \n][^\n]*|/\*.*?\*/|\w+|\S""", re.DOTALL
)
_HARMLESS = re.compile(r"(SELECT|WITH|SHOW|SET|RESET|BEGIN|SAVEPOINT|RELEASE|ROLLBACK|DO RELEASE_LOCK)\b")
_LASTING = re.compile(r"\b(INSERT|UPDATE|DELETE|SETVAL|NEXTVAL)\b|^SET AUTOCOMMIT = (1|ON)")

_POSTGRES_VERSION = b"\0\3"
_MYSQL_QUIT, _MYSQL_QUERY = b"\1", b"\3"


@dataclass(frozen=True)
class Message:
    data: bytes
    sql: str | None = None  # None unless it is a request: logging in and out, and COPY's rows, are not.


def statements(sql: str) -> list[str]:
    """Strings are read as MySQL reads them. A misread one on PostgreSQL only moves where a part ends."""
    parts, begin = [], None
    for token in _TOKEN.finditer(sql + "\n;"):
        if token[0] == ";":
            if begin is not None:
                parts.append(sql[begin : token.start()])
            begin = None
        elif begin is None and not token[0].startswith(("--", "/*")):
            begin = token.start()
    return parts


def may_write(sql: str) -> bool:
    """False if nothing of it can outlast the connection."""
    for part in statements(sql):
        words = " ".join(token[0] for token in _TOKEN.finditer(part.upper()) if token[0][0] != "'")
        if not _HARMLESS.match(words) or _LASTING.search(words):
            return True
    return False


def postgres_messages(stream: BufferedIOBase) -> Iterator[Message]:
    # Messages have no type up to the one that names the protocol's version.
    while len(head := stream.read(4)) == 4:
        body = stream.read(int.from_bytes(head) - 4)
        yield Message(head + body)
        if body.startswith(_POSTGRES_VERSION):
            break
    held, sql = b"", "(prepared statement)"
    while len(head := stream.read(5)) == 5:
        kind, body = head[:1], stream.read(int.from_bytes(head[1:]) - 4)
        held += head + body
        if kind in b"QP":
            sql = body.split(b"\0")[kind == b"P"].decode(errors="replace")
        # In the extended protocol, a request ends with Sync or Flush.
        if kind not in b"PBDEC":
            yield Message(held, sql if kind in b"QSH" else None)
            held, sql = b"", "(prepared statement)"


def mysql_messages(stream: BufferedIOBase) -> Iterator[Message]:
    while len(head := stream.read(4)) == 4:
        body = stream.read(int.from_bytes(head[:3], "little"))
        # Only a command has the sequence number zero.
        if head[3] != 0 or body == _MYSQL_QUIT:
            yield Message(head + body)
        elif body.startswith(_MYSQL_QUERY):
            yield Message(head + body, body[1:].decode(errors="replace"))
        else:
            yield Message(head + body, f"(command {body[0]})")


def mysql_query(sql: str) -> bytes:
    body = _MYSQL_QUERY + sql.encode()
    return len(body).to_bytes(3, "little") + b"\0" + body
