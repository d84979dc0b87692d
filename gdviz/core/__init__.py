"""The mathematics, in plain NumPy. Start reading at `descent.py`."""
