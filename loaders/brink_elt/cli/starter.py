"""`init`: a commented settings file."""

import re
from pathlib import Path

import click

from ..errors import SettingsError
from . import show

_TEMPLATE = Path(__file__).with_name("brink-elt.toml")
_HINTS = {
    "files": "To load from Brink's API instead, delete it and run `brink-elt init --source api`.",
    "api": "Put the tokens in the environment variables that it names, and never in the file.",
}


def write_settings(path: str, source: str, as_json: bool) -> bool:
    try:
        with open(path, "xb") as file:
            file.write(_text(source).encode())
    except OSError as error:
        raise SettingsError(f"{path} was not written: {error.strerror}.") from None
    if as_json:
        return show.json_line(True, {"path": path})
    click.echo(f"Wrote {path}. Edit it, then try `brink-elt doctor` and `brink-elt run`.")
    click.echo(_HINTS[source])
    return True


def _text(source: str) -> str:
    """A line of the template that starts with a kind of source is a comment for the other kind."""
    text = _TEMPLATE.read_text("utf-8")
    return re.sub(r"(?m)^#(files|api) ", lambda kind: "# " * (kind[1] != source), text)
