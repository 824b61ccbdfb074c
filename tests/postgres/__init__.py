"""The real driver and adapter on a real PostgreSQL, for what the stand-in lacks: locks and grants."""
