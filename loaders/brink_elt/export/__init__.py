"""The last step: write tested tables as files."""
