"""`spacy probe`, as the scripts in project.yml call it.

On Windows, spaCy leaves a script's quotes in the arguments, and no other way of writing a path with
a space works on every system. A script also cannot leave an option out, only empty.
"""

import sys
from collections.abc import Sequence

from . import probe


def probe_arguments(script: Sequence[str]) -> list[str]:
    """The arguments without their quotes, and without the options whose value is empty."""
    arguments: list[str] = []
    for word in script:
        word = word[1:-1] if len(word) > 1 and word[0] == word[-1] == '"' else word
        if not word and arguments and arguments[-1].startswith("--"):
            arguments.pop()
        else:
            arguments.append(word)
    return arguments


if __name__ == "__main__":
    probe(probe_arguments(sys.argv[1:]), prog_name="spacy probe")
