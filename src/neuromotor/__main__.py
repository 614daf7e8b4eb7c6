"""`python -m neuromotor` is the `neuromotor` command."""

from neuromotor.cli.main import main

main()
