"""The command line with the holds cut out, and the tables behind them, to measure what they cost."""

import sys
from types import SimpleNamespace

from brink_elt.cli import main
from brink_elt.ledger import holds, landing

TOTALS_ALONE = (
    "select batch_id, order_id, is_closed, net_sales::decimal(18, 6) as net_sales, "
    "null::varchar as absent_member from {}"
)

landing.macros = lambda: SimpleNamespace(
    order_summaries=lambda orders, _: TOTALS_ALONE.format(orders), index_orders=lambda *_: ""
)
landing.opened_span = lambda _: ""
holds.judge = lambda *_: {}
main(sys.argv[1:])
