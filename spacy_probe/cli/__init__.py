"""`spacy probe`. Every `spacy` command imports this, so each command imports its own needs."""

from spacy.cli import app

from . import cache, compare, corpus, evaluate, fit, paper, pictures, stimuli, studies  # noqa: F401
from .command import probe

app.add_typer(probe)

__all__ = ["probe"]
