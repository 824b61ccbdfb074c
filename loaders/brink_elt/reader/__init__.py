"""The GetOrders reader: bytes in, orders out. It knows no bucket and no batch."""

from .document import read_orders
from .faults import Fault, Unreadable
from .privacy import Treatment
from .shape import Order

# Raise this when the reader accepts more, so that files it refused are read again.
PARSER_VERSION = 2
# Batches of an earlier version may hold card data, which `scrub` removes.
FINDS_CARDS_BY_VALUE = 2

__all__ = [
    "FINDS_CARDS_BY_VALUE",
    "PARSER_VERSION",
    "Fault",
    "Order",
    "Treatment",
    "Unreadable",
    "read_orders",
]
