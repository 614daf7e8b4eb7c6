"""Serves one Brian2 script, so that a brain can live in another environment."""

import itertools
import logging
import os
import signal
import socket
import socketserver
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np

from neuromotor.control.spiking import protocol
from neuromotor.control.spiking.brain import Brain
from neuromotor.control.spiking.settings import GRAPH_SUFFIXES, Model, require
from neuromotor.core import files
from neuromotor.core.document import checked
from neuromotor.core.errors import ConfigError, NeuromotorError, RunError, explain
from neuromotor.core.stop import SIGNALS, Stop

logger = logging.getLogger(__name__)

_GREETING_SECONDS = 10.0


def _converse(connection: socket.socket, script: Path) -> None:
    connection.settimeout(_GREETING_SECONDS)
    kind, content = protocol.receive(connection)
    if kind != protocol.LOAD:
        raise RunError("the first frame must be a load.")
    connection.settimeout(None)
    with checked(lambda key: ".".join(map(str, ("load", *key)))):
        load = protocol.Load.model_validate_json(content)
    brain = Brain(
        {key: getattr(load, key) for key in Model.model_fields} | {"script": script}, dt=load.dt
    )
    brain.reset(load.seed)

    def answer(kind: bytes, content: bytes = b"") -> None:
        while brain.notices:
            protocol.send(connection, protocol.NOTICE, brain.notices.pop().encode())
        protocol.send(connection, kind, content)

    answer(protocol.READY)
    for cycle in map(protocol.CYCLE.pack, itertools.count()):
        kind, content = protocol.receive(connection)
        if kind != protocol.STEP or not content.startswith(cycle):
            raise RunError("a step is out of order.")
        if len(content) != len(cycle) + brain.input_array.nbytes:
            raise RunError(f"a step must hold {len(brain.input_array)} inputs.")
        brain.input_array[:] = np.frombuffer(content[len(cycle) :], "<f8")
        brain.step()
        answer(protocol.OUTPUTS, cycle + brain.output_array.astype("<f8").tobytes())


class _Server(socketserver.ForkingMixIn, socketserver.TCPServer):
    """Gives each client a process, since Brian2's state is global."""

    allow_reuse_address, timeout, max_children = True, 0.2, 64

    def __init__(self, address: Any, script: Path) -> None:
        self.address_family = socket.AF_UNIX if isinstance(address, str) else socket.AF_INET
        self._script = script
        super().__init__(address, socketserver.BaseRequestHandler)

    def finish_request(self, request: Any, client_address: Any) -> None:
        self.socket.close()
        for number in SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        with suppress(EOFError, OSError):
            try:
                _converse(request, self._script)
            except (EOFError, OSError):
                raise
            except Exception as error:
                text = str(error) if isinstance(error, NeuromotorError) else explain(error)
                logger.error(text)
                protocol.send(request, protocol.ERROR, text.encode())

    def server_close(self) -> None:
        for child in self.active_children or ():
            os.kill(child, signal.SIGKILL)
        super().server_close()


def serve_brain(
    script: str | Path, socket: str | Path | None = None, port: int | None = None
) -> None:
    """Serve a script until a signal comes: on a Unix socket of this user's, or a loopback port."""
    require("brian2")
    path = files.existing_file(script)
    if (socket is None) == (port is None) or not 0 < (port or 1) < 65536:
        raise ConfigError("give either --socket, or a --port from 1 to 65535.")
    try:
        if path.suffix.lower() not in GRAPH_SUFFIXES:
            compile(files.read_bytes(path, 16 * files.MIB), path, "exec")
    except SyntaxError as error:
        raise ConfigError(explain(error)) from None
    address = (protocol.LOOPBACK, port) if socket is None else str(socket)
    with ExitStack() as stack:
        stack.enter_context((stop := Stop()).on_signals())
        mask = os.umask(0o077)
        try:
            server = stack.enter_context(_Server(address, path))
        except OSError as error:
            stale = " If no server runs there, delete that file." * bool(
                socket and Path(socket).is_socket()
            )
            raise ConfigError(
                f"cannot listen at {address}: {error.strerror or error}.{stale}"
            ) from None
        finally:
            os.umask(mask)
        if socket is not None:
            stack.callback(Path(socket).unlink, missing_ok=True)
        logger.info("Serving %s at %s.", path.name, socket or f"{protocol.LOOPBACK}:{port}")
        while not stop.reason:
            server.handle_request()
            server.collect_children()
