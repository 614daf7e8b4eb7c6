"""A network that runs in a brain server."""

import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from neuromotor.control.spiking import protocol
from neuromotor.control.spiking.settings import BrainParams, Model
from neuromotor.core.errors import RunError
from neuromotor.core.port import Floats

_MAX_NOTICES = 4


class RemoteNetwork:
    """Sends a module's inputs on every tick, and waits for its outputs."""

    def __init__(
        self,
        params: BrainParams,
        tick: float,
        seed: int,
        ports: tuple[Floats, Floats],
        tell: Callable[[str, bool], None],
    ) -> None:
        self._ports, self._cycle, self._tell = ports, 0, tell
        self._name = f"the brain server at {params.socket or f'port {params.port}'}"
        self._connection = socket.socket(socket.AF_UNIX if params.socket else socket.AF_INET)
        self._connection.settimeout(params.load_timeout)
        model = {key: getattr(params, key) for key in Model.model_fields}
        load = protocol.Load(dt=tick, seed=seed, **model).model_dump_json().encode()
        with self._explained("Start it with `neuromotor brain-server`."):
            self._connection.connect(params.socket or (protocol.LOOPBACK, params.port))
        self._ask(protocol.LOAD, load, protocol.READY)
        self._connection.settimeout(params.timeout)

    @contextmanager
    def _explained(self, hint: str = "") -> Iterator[None]:
        try:
            yield
        except (OSError, EOFError, RunError) as error:
            seconds = self._connection.gettimeout()
            self.close()
            cause = getattr(error, "strerror", None) or str(error) or "it closed the connection"
            if isinstance(error, TimeoutError):
                cause = f"no answer in {seconds:g} s"
            raise RunError(f"{self._name}: {cause.rstrip('.')}. {hint}".rstrip()) from None

    def _ask(self, kind: bytes, content: bytes, expected: bytes) -> bytes:
        with self._explained():
            protocol.send(self._connection, kind, content)
            kind, content = protocol.receive(self._connection)
            for _ in range(_MAX_NOTICES):
                if kind == protocol.NOTICE:
                    self._tell(content[:2000].decode(errors="replace") + ".", True)
                    kind, content = protocol.receive(self._connection)
            if kind == protocol.ERROR:
                raise RunError(content[:2000].decode(errors="replace"))
            if kind != expected:
                raise RunError("its answer is out of order")
        return content

    def advance(self) -> None:
        """Run one tick."""
        (inputs, outputs), cycle = self._ports, protocol.CYCLE.pack(self._cycle)
        answer = self._ask(protocol.STEP, cycle + inputs.astype("<f8").tobytes(), protocol.OUTPUTS)
        if not answer.startswith(cycle) or len(answer) != len(cycle) + outputs.nbytes:
            raise RunError(f"{self._name}: its answer does not fit step {self._cycle}.")
        outputs[:] = np.frombuffer(answer[len(cycle) :], "<f8")
        self._cycle += 1

    def state(self) -> list[Any]:
        raise RunError("a brain in a server cannot be copied or saved.")

    def close(self) -> None:
        self._connection.close()
