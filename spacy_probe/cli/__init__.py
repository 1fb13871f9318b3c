"""`spacy probe`. Every `spacy` command imports this, so each command imports its own needs."""

from spacy.cli import app

from . import corpus, pictures, project, studies  # noqa: F401
from .options import probe

app.add_typer(probe)

__all__ = ["probe"]
