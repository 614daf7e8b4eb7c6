"""The `neuromotor` command, which is also `python -m neuromotor`."""

import signal


def main() -> None:
    # Until a run takes over, Ctrl-C ends the process at once. As an exception, it would be
    # swallowed inside the compiler, or leave a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    from neuromotor.cli.main import main as run_command

    run_command()


if __name__ == "__main__":
    main()
