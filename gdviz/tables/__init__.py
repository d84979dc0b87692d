"""A user's file to numeric columns. Start reading at `reader.py`."""
