"""Each command calls one function of `brink_elt.api`, and shows what it returns."""

import signal
import threading
from typing import Any

import click

from ..errors import Busy, SettingsError
from . import options, show
from .options import Command, configured, flag, reported, requester, selected


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@options.config
@options.as_json
@click.version_option(package_name="brink-elt")
def main(config: str | None, as_json: bool) -> None:
    """Turn PAR Brink GetOrders replies into tested staging tables.

    Exit status: 0 done, or nothing new; 1 a test failed, or a selected tenant-day is failed or
    held; 2 wrong usage or settings, or a ledger and a workspace that do not match.
    """
    from ..parallel import collect_seldom

    collect_seldom()


def command(function: Command) -> click.Command:
    """A command that reads the settings."""
    return main.command()(reported(configured(function)))


@main.command()
@reported
@click.option(
    "--dir", "folder", default="brink-demo", metavar="FOLDER", help="Default: brink-demo."
)
def demo(folder: str, as_json: bool) -> bool:
    """Generate sample stores, run, and show what was built."""
    from .demo import run_demo

    return run_demo(folder, as_json)


@main.command()
@reported
@options.config
@click.option(
    "--source",
    type=click.Choice(["files", "api"]),
    default="files",
    help="Saved replies in a folder or bucket (the default), or Brink's API.",
)
def init(config: str | None, source: str, as_json: bool) -> bool:
    """Write a commented brink-elt.toml."""
    from .starter import write_settings

    return write_settings(options.config_path(config), source, as_json)


@command
@selected
@options.full
@options.accept_removals
@options.dry_run
@flag("--full-refresh", "Rebuild every table from landing.")
@requester("manual")
def run(as_json: bool, dry_run: bool, full_refresh: bool, **arguments: Any) -> bool:
    """Load, then run dbt build, then export."""
    from .. import api

    if dry_run:
        return show.result(api.snapshot(dry_run=True, **arguments), as_json)
    return show.result(api.run(full_refresh=full_refresh, **arguments), as_json)


@command
@selected
@options.full
@options.accept_removals
@options.dry_run
@click.option("--batch-id", metavar="HEX", help="Validate this snapshot, or finish it.")
@requester("manual")
def snapshot(as_json: bool, **arguments: Any) -> bool:
    """Snapshot the new and changed tenant-days."""
    from .. import api

    return show.result(api.snapshot(**arguments), as_json)


@command
@selected
@options.full
@options.accept_removals
@options.dry_run
@requester("manual")
def load(as_json: bool, dry_run: bool, **arguments: Any) -> bool:
    """Snapshot, then land; for those whose dbt runs elsewhere."""
    from .. import api

    result = api.snapshot(dry_run=True, **arguments) if dry_run else api.load(**arguments)
    return show.result(result, as_json)


@command
@selected
@click.option("--model", metavar="NAME", help="Write this presentation view instead.")
@click.option("--to-url", metavar="URL", help="Its folder or file, local or in S3.")
@click.option("--format", type=click.Choice(["parquet", "csv"]), help="Default: parquet.")
def export(
    as_json: bool, model: str | None, to_url: str | None, format: Any, **arguments: Any
) -> bool:
    """Write Parquet for tested tenant-days that lack it."""
    from .. import api

    if model and to_url:
        result = api.export_model(model=model, to_url=to_url, format=format, **arguments)
    elif model or to_url or format:
        raise SettingsError("To write a view, pass both --model and --to-url.")
    else:
        result = api.export(**arguments)
    return show.result(result, as_json)


@command
@selected
@click.option("--extract-batch-id", metavar="HEX", help="Refuse unless this snapshot is current.")
@flag("--force-reset", "Redo tenant-days that already succeeded.")
@options.accept_removals
@options.build
@requester("manual")
def normalize(as_json: bool, **arguments: Any) -> bool:
    """Rebuild tenant-days from their snapshots."""
    from .. import api

    if not arguments["selection"].is_dated:
        raise SettingsError("Pass --business-date, or --from and --to.")
    return show.result(api.normalize(**arguments), as_json)


@command
@click.option("--tenant", "tenant_id", required=True, metavar="ID", help="The store.")
@click.option("--business-date", required=True, type=options.Day(), help="The date.")
@click.option(
    "--extract-batch-id", required=True, metavar="HEX", help="The snapshot to go back to."
)
@options.build
@requester("restore")
def restore(as_json: bool, **arguments: Any) -> bool:
    """Go back to an earlier snapshot of a tenant-day."""
    from .. import api

    return show.result(api.restore(**arguments), as_json)


@command
@selected
@options.reason
@options.build
@requester("accept")
def accept(as_json: bool, **arguments: Any) -> bool:
    """Land held tenant-days as they were snapshotted."""
    from .. import api

    return show.result(api.accept(**arguments), as_json)


@command
@click.option("--tenant", "tenant_id", required=True, metavar="ID", help="The store's old id.")
@click.option("--to", required=True, metavar="ID", help="Its new id.")
@options.build
@requester("rename")
def rename(as_json: bool, **arguments: Any) -> bool:
    """Move a store's history to its new id."""
    from .. import api

    return show.result(api.rename(**arguments), as_json)


@command
@selected
@options.reason
@options.build
@requester("withdraw")
def withdraw(as_json: bool, **arguments: Any) -> bool:
    """Take tenant-days out, and dismiss their failures."""
    from .. import api

    return show.result(api.withdraw(**arguments), as_json)


@command
@options.build
def recover(as_json: bool, **arguments: Any) -> bool:
    """Rebuild a lost or restored warehouse from the workspace."""
    from .. import api

    return show.result(api.recover(**arguments), as_json)


@command
@selected
@flag("--check", "Exit 1 when an open store's selected day is not loaded.")
def status(as_json: bool, check: bool, **arguments: Any) -> bool:
    """Show each tenant-day's state, and what to do next."""
    from .. import api
    from .show_status import show_status

    try:
        # A script needs its answer, but a person would rather hear that a run is in progress.
        found = api.status(wait=check or as_json, **arguments)
    except Busy as busy:
        if check or as_json:
            raise
        click.echo(busy)
        return True
    return show_status(found, as_json) or not check


@command
def doctor(as_json: bool, **arguments: Any) -> bool:
    """Check the settings, the sources, the tokens and the warehouse."""
    from .. import api

    return show.checks(api.doctor(**arguments), as_json)


@command
@click.option(
    "--older-than-days",
    type=click.IntRange(0, 36_500),
    metavar="N",
    help="Default: retention.personal_data_days.",
)
@flag("--apply", "Act. Without this, only show what would be done.")
@options.build
def retain(as_json: bool, **arguments: Any) -> bool:
    """Remove personal data from old days, and clear old records."""
    from .. import api

    return show.retention(*api.retain(**arguments), arguments["apply"], as_json)


@command
@options.build
def scrub(as_json: bool, **arguments: Any) -> bool:
    """Remove the card data that 0.1.0 loaded."""
    from .. import api

    return show.result(api.scrub(**arguments), as_json)


@command
@click.option("--queue-url", metavar="URL", help="Default: the queue_url setting.")
@click.option(
    "--window",
    type=click.FloatRange(0, 3600),
    default=10,
    metavar="SECONDS",
    help="How long to gather events. Default: 10.",
)
@flag("--until-empty", "End once the queue has stayed empty for the window.")
@options.build
def watch(as_json: bool, **arguments: Any) -> bool:
    """Load from S3 event notifications on an SQS queue."""
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())

    from .. import api

    total = api.watch(stop=stop, on_round=show.round, **arguments)
    return show.result(total, as_json) or stop.is_set()
