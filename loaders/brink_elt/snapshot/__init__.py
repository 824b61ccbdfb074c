"""The first step: copy new and changed tenant-days into immutable snapshots."""
