"""Runs as Plotly figures and the tracks that move on them. Start reading at `scene.py`."""
