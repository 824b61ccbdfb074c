"""`init`: a commented settings file."""

from pathlib import Path

import click

from ..errors import SettingsError
from . import show

_TEMPLATE = Path(__file__).with_name("brink-elt.toml")


def write_settings(path: str, as_json: bool) -> bool:
    try:
        with open(path, "xb") as file:
            file.write(_TEMPLATE.read_bytes())
    except OSError as error:
        raise SettingsError(f"{path} was not written: {error.strerror}.") from None
    if as_json:
        return show.json_line(True, {"path": path})
    click.echo(f"Wrote {path}. Edit it, then try `brink-elt doctor` and `brink-elt run`.")
    return True
