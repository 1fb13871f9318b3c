"""Studies of a table of sentences: `stimuli` (heads.py), `pairs` and `steer`.

Each measures its rows in its own way. They share the summary, the results and the figures.
"""
