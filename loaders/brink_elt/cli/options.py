"""The options that commands share, and how a command's errors become an exit status."""

import functools
import gc
import json
import logging
import sys
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

import click

from ..errors import BrinkError, SettingsError, printable

Command = Callable[..., Any]


class Day(click.ParamType):  # type: ignore[type-arg]
    name = "DATE"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> date:
        if value in ("today", "yesterday"):
            return date.today() - timedelta(days=value == "yesterday")
        try:
            return date.fromisoformat(value)
        except ValueError:
            self.fail(f"{value!r} is not YYYY-MM-DD, today or yesterday", param, ctx)


def flag(name: str, help: str) -> Callable[[Command], Command]:
    return click.option(name, is_flag=True, help=help)


as_json = click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
full = flag("--full", "Take every selected tenant-day, changed or not.")
accept_removals = flag("--accept-removals", "Release the hold loses_orders, and no other.")
dry_run = flag("--dry-run", "Show what would be taken or asked for, and change nothing.")
reason = click.option("--reason", required=True, help="Why. It is kept in the ledger.")
build = click.option(
    "--build/--no-build", default=True, help="Also run dbt and the export (the default)."
)


def requester(trigger: str) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        command = click.option(
            "--requested-by", metavar="NAME", help="For the ledger. Default: the login name."
        )(command)
        return click.option(
            "--trigger",
            metavar="TEXT",
            default=trigger,
            help=f"For the ledger. Default: {trigger}.",
        )(command)

    return decorate


def selected(command: Command) -> Command:
    """Gives the command a `selection`."""

    @click.option("--tenant", "tenants", multiple=True, metavar="ID", help="A store. Repeatable.")
    @click.option("--from", "start", type=Day(), help="The first business date.")
    @click.option("--to", "end", type=Day(), help="The last business date.")
    @click.option("--business-date", type=Day(), help="One date: YYYY-MM-DD, today or yesterday.")
    @functools.wraps(command)
    def with_selection(
        tenants: tuple[str, ...],
        start: date | None,
        end: date | None,
        business_date: date | None,
        **arguments: Any,
    ) -> Any:
        from ..selection import Selection

        if business_date and (start or end):
            raise SettingsError("Pass either --business-date, or --from and --to.")
        selection = Selection(tenants, business_date or start, business_date or end)
        return command(selection=selection, **arguments)

    return with_selection


def config_path(own: str | None) -> str:
    """--config may come before the command or after it."""
    return own or click.get_current_context().find_root().params["config"] or "brink-elt.toml"


config = click.option("--config", metavar="FILE", help="Default: brink-elt.toml.")


def configured(command: Command) -> Command:
    """Gives the command its `settings`."""

    @config
    @functools.wraps(command)
    def with_settings(config: str | None, **arguments: Any) -> Any:
        from ..settings import load_settings

        return command(settings=load_settings(config_path(config)), **arguments)

    return with_settings


def reported(command: Command) -> Command:
    """The command returns whether all is well. An expected failure becomes one message."""

    @as_json
    @functools.wraps(command)
    def with_status(**arguments: Any) -> None:
        arguments["as_json"] |= click.get_current_context().find_root().params["as_json"]
        # A run keeps many small records alive and makes almost no cycles.
        gc.set_threshold(100_000)
        log = logging.getLogger("brink_elt")
        log.handlers = [logging.StreamHandler(sys.stderr)]
        log.setLevel(logging.INFO)
        try:
            sys.exit(0 if command(**arguments) else 1)
        except BrinkError as error:
            message, status = str(error), 2 if isinstance(error, SettingsError) else 1
        except OSError as error:
            message, status = printable(str(error)), 1
        except KeyboardInterrupt:
            message, status = "Interrupted. The same command finishes the job.", 130
        click.echo(f"Error: {message}", err=True)
        if arguments["as_json"]:
            click.echo(json.dumps({"ok": False, "error": message}))
        sys.exit(status)

    return with_status
