"""What an operator does besides the nightly run."""
