"""A run beside gold: its scores, its analyses and its folder on disk."""
