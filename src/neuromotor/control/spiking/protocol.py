"""The frames between a brain module and a brain server. docs/brains.md describes them."""

import socket
import struct

from pydantic import Field, NonNegativeInt

from neuromotor.control.spiking.settings import Model
from neuromotor.core.errors import RunError
from neuromotor.core.files import MIB

LOOPBACK = "127.0.0.1"
LOAD, READY, STEP, OUTPUTS, NOTICE, ERROR = KINDS = b"L", b"R", b"S", b"O", b"N", b"E"
MAX_BYTES = 16 * MIB
CYCLE = struct.Struct("<Q")
_HEAD = struct.Struct("<cI")


class Load(Model):
    """A client's first frame. It holds names and numbers, and nothing that is run."""

    protocol: int = Field(1, ge=1, le=1)
    dt: float = Field(gt=0, le=100)
    seed: NonNegativeInt


def send(connection: socket.socket, kind: bytes, content: bytes = b"") -> None:
    connection.sendall(_HEAD.pack(kind, len(content)) + content)


def _exactly(connection: socket.socket, count: int) -> bytes:
    content = bytearray()
    while len(content) < count:
        if not (part := connection.recv(count - len(content))):
            raise EOFError
        content += part
    return bytes(content)


def receive(connection: socket.socket) -> tuple[bytes, bytes]:
    """Return the next frame's kind and content, or raise EOFError if the other end has left."""
    kind, size = _HEAD.unpack(_exactly(connection, _HEAD.size))
    if kind not in KINDS or size > MAX_BYTES:
        raise RunError(f"got no frame of the brain protocol, or one above {MAX_BYTES // MIB} MiB.")
    return kind, _exactly(connection, size)
