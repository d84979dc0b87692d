"""A study as files to take away."""
