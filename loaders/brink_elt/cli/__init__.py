"""The command line. It imports the stages only when a command runs, so that --help is instant."""

from .commands import main

__all__ = ["main"]
