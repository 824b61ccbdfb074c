"""Pair the ledger with the workspace. If the workspace knows more, its journal replaces our rows."""

import secrets
from typing import Any

from ..storage import Store
from . import journal, landing
from .records import JOURNALLED, Batch, Contract, FileResult, Pair, Problem, State, UnknownMember
from .tables import Ledger


def pair_with(ledger: Ledger, workspace: Store) -> None:
    """Afterwards the two agree, though current batches may wait for their orders to land again."""
    pair, mark = ledger.pair(), journal.read_mark(workspace, ledger.company_id)
    is_ours = pair and mark and pair.pair_id == mark.pair_id and pair.change_seq >= mark.change_seq
    if mark and not is_ours:
        rows = journal.read(workspace, ledger.company_id, mark)
        # With a new id, the workspace refuses the former ledger and any backup of this one.
        pair = Pair(ledger.company_id, secrets.token_hex(16), "", mark.change_seq, 0)
        ledger.note(lambda: _replace_rows(ledger, rows, pair))

    def begin() -> None:
        ledger.change_seq()
        ledger.update(Pair, {"is_recovering": True})

    ledger.note(begin)
    rewrite_journal(ledger, workspace)


def rewrite_journal(ledger: Ledger, workspace: Store) -> None:
    """Replace the journal with one entry that has every row."""

    def write() -> None:
        [pair] = ledger.select(Pair)
        journal.write(ledger, workspace, pair, after=0)

    ledger.note(ledger.change_seq)
    ledger.note(write)


def _replace_rows(ledger: Ledger, rows: dict[type, list[Any]], pair: Pair) -> None:
    here = {batch.batch_id: batch for batch in ledger.select(Batch)}
    kept = {
        batch.batch_id: mine
        for batch in rows[Batch]
        if batch.is_current
        and (mine := here.get(batch.batch_id))
        and mine.is_current
        and mine.load_seq
    }
    # Only current orders stay, so whatever `retain` or `scrub` has removed since a backup goes again.
    dropped = [batch for batch_id, batch in here.items() if batch_id not in kept]
    landing.supersede(ledger, (batch.batch_id for batch in dropped if batch.is_current), 0)
    landing.delete_orders(ledger, dropped)
    for record in (Contract, UnknownMember):
        ledger.delete(record, batch_id=[batch.batch_id for batch in dropped])
    ledger.delete(FileResult, batch_id=list(here))
    for table in (*JOURNALLED, Problem, Pair):
        ledger.delete(table)
    batches = [kept.get(batch.batch_id) or _arrived(batch) for batch in rows[Batch]]
    for found in (rows | {Batch: batches}).values():
        ledger.insert(found)
    ledger.insert([pair])
    # To dbt this is a new landing schema, so it builds its tables again from the start.
    ledger.update(State, {"landing_id": secrets.token_hex(16), "built_seq": -1, "tested_seq": -1})


def _arrived(batch: Batch) -> Batch:
    """The journal's load numbers were another ledger's. A replaced batch gets 0; a current one lands anew."""
    batch = batch._replace(is_accounted=True, export_status=None)
    if batch.is_current:
        return batch._replace(status="succeeded", checkpoint="read", load_seq=None)
    return batch if batch.load_seq is None else batch._replace(load_seq=0, superseded_seq=0)
