"""The second step: read snapshots, and append their orders to the landing table."""
