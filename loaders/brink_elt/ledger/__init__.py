"""The record of every snapshot, batch and tenant-day. All SQL on its tables is in this folder."""

from .tables import Ledger

__all__ = ["Ledger"]
