"""What the server keeps for each visitor, and the routes that the player calls."""
