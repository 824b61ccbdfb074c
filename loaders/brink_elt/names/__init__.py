"""The step after landing: what the ids in orders are called, from Brink's lookups and a CSV."""
