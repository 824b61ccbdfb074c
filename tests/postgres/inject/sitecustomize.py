"""On PYTHONPATH, this adapts the driver to PostgreSQL in every child process."""

from postgres.driver import adapt

adapt()
