"""The command line. It imports the loaders only when a command runs, so that --help is instant."""

from .commands import main

__all__ = ["main"]
