"""One ledger writes a company's data in one workspace. Each half notices when the other is wrong."""

from functools import partial

from ..errors import SettingsError, printable
from ..storage import Store, keys
from . import journal, relocation
from .records import EXTRACT_RAW, Batch, File, Pair
from .tables import Ledger

_WRONG_WAREHOUSE = (
    "If this is the wrong warehouse, correct BRINK_ELT_DUCKDB_PATH (or the Redshift variables) or "
    "schemas.landing. If it is the one to use from now on, `brink-elt recover` rebuilds it from the "
    "workspace."
)
_WRONG_WORKSPACE = (
    "If the workspace is elsewhere, correct the setting `workspace`. If it is lost, `brink-elt "
    "recover` keeps the warehouse's rows and starts again from what is there."
)


class Mismatch(SettingsError):
    def __init__(self, workspace: Store, finding: str, advice: str = _WRONG_WAREHOUSE) -> None:
        message = f"The ledger and the workspace {workspace.url} do not match: {finding}. {advice}"
        super().__init__(printable(message))


def check(ledger: Ledger, workspace: Store) -> None:
    """Raise Mismatch unless the two are a pair, or could become one."""
    try:
        _compare(ledger, workspace)
    except Mismatch:
        if ledger.warehouse.is_exclusive:
            raise
        # Another loader may have written both between our reading of one and of the other.
        ledger.note(partial(_compare, ledger, workspace))


def attach(ledger: Ledger, workspace: Store) -> None:
    """From here on, each commit reaches the workspace too."""
    ledger.workspace_url = workspace.url
    ledger.after_commit = partial(record, ledger, workspace)


def join(ledger: Ledger, workspace: Store) -> None:
    """Attach, and catch up with a crash, an upgrade or a move of the workspace."""
    attach(ledger, workspace)
    pair = ledger.pair()
    if pair is None and ledger.select(Batch, pipeline_stage=EXTRACT_RAW):
        # A ledger of format 1, which did not note where its workspace was.
        ledger.workspace_url = ""
        ledger.commit(ledger.change_seq)
        pair = ledger.pair()
    elif pair and pair.recorded_seq < pair.change_seq:
        record(ledger, workspace)
    if pair and pair.workspace_url != workspace.url:
        relocation.follow(ledger, workspace)


def record(ledger: Ledger, workspace: Store) -> None:
    """Bring the journal level with the ledger."""

    def write() -> None:
        pair, mark = ledger.pair(), journal.read_mark(workspace, ledger.company_id)
        _compare_marks(workspace, pair, mark)
        if pair is None:
            return
        if (after := mark.change_seq if mark else 0) < pair.change_seq:
            journal.write(ledger, workspace, pair, after)
        else:
            ledger.update(Pair, {"recorded_seq": after})

    ledger.note(write)


def is_in_use(workspace: Store, company_id: str) -> bool:
    areas = (keys.ledger(company_id), keys.raw(company_id))
    return any(next(workspace.list(area), None) for area in areas)


def empty_ledger(workspace: Store) -> Mismatch:
    return Mismatch(workspace, "the workspace has this company's data, and the ledger is empty")


def _compare(ledger: Ledger, workspace: Store) -> None:
    pair, mark = ledger.pair(), journal.read_mark(workspace, ledger.company_id)
    _compare_marks(workspace, pair, mark)
    if pair and pair.is_recovering:
        raise Mismatch(
            workspace, "their recovery has not finished", "Run `brink-elt recover` again."
        )
    if pair or mark:
        return
    # Neither has a mark, so they are new or of format 1. The snapshots must then agree.
    stored = {keys.batch_of(listed.key) for listed in workspace.list(keys.raw(ledger.company_id))}
    known = {batch.batch_id for batch in ledger.select(Batch, pipeline_stage=EXTRACT_RAW)}
    if unknown := stored - known - {None}:
        finding = f"the ledger does not know {len(unknown):,} of the workspace's snapshots"
        raise Mismatch(workspace, finding) if known else empty_ledger(workspace)
    if lost := {file.batch_id for file in ledger.select(File) if file.is_stored} - stored:
        finding = f"the workspace lacks {len(lost):,} of the ledger's snapshots"
        raise Mismatch(workspace, finding, _WRONG_WORKSPACE)


def _compare_marks(workspace: Store, pair: Pair | None, mark: journal.Mark | None) -> None:
    if mark is None:
        if pair and pair.recorded_seq:
            finding = f"it is not the one that the ledger wrote, which was {pair.workspace_url}"
            raise Mismatch(workspace, finding, _WRONG_WORKSPACE)
    elif pair is None:
        raise empty_ledger(workspace)
    elif pair.pair_id != mark.pair_id:
        raise Mismatch(workspace, "another ledger writes this company's data there")
    elif pair.change_seq < mark.change_seq:
        raise Mismatch(workspace, "the ledger is behind, as a restored backup would be")
    elif pair.recorded_seq > mark.change_seq:
        raise Mismatch(
            workspace, "the workspace is behind, as an old copy would be", _WRONG_WORKSPACE
        )
