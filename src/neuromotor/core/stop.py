"""Ending a run between two ticks, on a signal or on another thread's request."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
PATIENCE = 1.0
"""Seconds that a busy module gets to return before it is interrupted."""


class Stopped(BaseException):
    """Leaves a tick that will never finish. A module's `except Exception` does not catch it."""


class Stop:
    """The request to stop, which loops poll.

    Attributes:
        reason: The first request's, such as 'SIGINT', or empty before there is one.
        signals: The names of all signals that have arrived.
    """

    def __init__(self) -> None:
        self.reason = ""
        self.signals: set[str] = set()
        self._since = 0.0
        self._breakable = False
        self._reminder: threading.Timer | None = None

    def request(self, reason: str) -> None:
        if self.reason:
            return
        self._since, self.reason = time.monotonic(), reason
        if self._breakable:
            # Only a signal gets the main thread out of a sleep or an endless loop.
            arguments = threading.main_thread().ident, signal.SIGINT
            self._reminder = threading.Timer(PATIENCE, signal.pthread_kill, arguments)
            self._reminder.start()

    def check(self) -> None:
        """Raise `Stopped` if there is a request."""
        if self.reason:
            raise Stopped

    def _on_signal(self, number: int, frame: object) -> None:
        self.signals.add(signal.Signals(number).name)
        self.request(signal.Signals(number).name)
        if self._breakable and time.monotonic() - self._since >= PATIENCE:
            self._breakable = False
            raise Stopped

    def take_signals(self) -> dict[signal.Signals, Any]:
        """Turn signals into requests, if this is the thread that can. Return the old handlers."""
        main = threading.current_thread() is threading.main_thread()
        # nohup asks for a hang-up to be ignored.
        ignored = [signal.SIGHUP] * (signal.getsignal(signal.SIGHUP) == signal.SIG_IGN)
        numbers = [number for number in SIGNALS if main and number not in ignored]
        return {number: signal.signal(number, self._on_signal) for number in numbers}

    @contextmanager
    def on_signals(self) -> Iterator[None]:
        """Take the signals for the length of a block."""
        before = self.take_signals()
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    @contextmanager
    def breakable(self) -> Iterator[None]:
        """Raise `Stopped` inside this block if it goes on for long after a request."""
        self._breakable = signal.getsignal(signal.SIGINT) == self._on_signal
        try:
            self.check()
            yield
        finally:
            self._breakable = False
            if self._reminder:
                self._reminder.cancel()
