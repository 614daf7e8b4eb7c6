"""Starts a Python command with Ctrl-C held back until the command is ready for it.

A node's interpreter takes some tenths of a second to start, in which Ctrl-C would give a
traceback. This script runs without `site`, and takes a few milliseconds.
"""

import os
import signal
import sys

if __name__ == "__main__":
    signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM))
    os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
