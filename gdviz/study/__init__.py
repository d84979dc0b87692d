"""From settings to problems and runs. Start reading at `study.py`."""
