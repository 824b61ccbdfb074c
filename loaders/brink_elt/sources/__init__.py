"""Where replies come from: a folder or a bucket of files, or Brink's API."""
