"""A sentence as its CoNLL-U lines, kept verbatim, and the views of it that the package uses."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..common.words import Text


class Row(NamedTuple):
    """One line of a word, a multiword token or an empty node."""

    id: str
    form: str
    lemma: str = "_"
    upos: str = "_"
    xpos: str = "_"
    feats: str = "_"
    head: str = "_"
    deprel: str = "_"
    deps: str = "_"
    misc: str = "_"

    @property
    def is_word(self) -> bool:
        return self.id.isdigit()

    @property
    def space_after(self) -> bool:
        return self.misc == "_" or "SpaceAfter=No" not in self.misc.split("|")


_UNANNOTATED = ("_",) * 7  # from LEMMA to DEPS


def main_relation(relation: str) -> str:
    """`nsubj` for UD's `nsubj:pass`, `mod` for SUD's `mod@relcl`."""
    return re.split("[:@]", relation)[0]


def _spaces_in(text: str, tokens: Sequence[str]) -> list[bool] | None:
    """Whether a space, or the end, follows each token in the text. None if they do not spell it."""
    spaces = []
    for token in tokens:
        if not text.startswith(token):
            return None
        rest = text.removeprefix(token)
        spaces.append(not rest or rest[0].isspace())
        text = rest.lstrip()
    return None if text else spaces


@dataclass(frozen=True)
class Sentence:
    rows: tuple[Row, ...]
    comments: tuple[str, ...] = ()
    number: int = field(default=1, compare=False)  # from 1, over all files read together
    source: str = field(default="<memory>", compare=False)
    line: int = field(default=1, compare=False)  # of the first row

    @classmethod
    def from_words(
        cls, words: Sequence[str], spaces: Sequence[bool], number: int, **place: Any
    ) -> "Sentence":
        """A sentence with no annotation. `place` is its `source` and its `line`."""
        rows = tuple(
            Row._make((str(position), word, *_UNANNOTATED, "_" if space else "SpaceAfter=No"))
            for position, (word, space) in enumerate(zip(words, spaces, strict=True), start=1)
        )
        text = "".join(word + " " * space for word, space in zip(words, spaces, strict=True))
        return cls(rows, (f"# sent_id = {number}", f"# text = {text.strip()}"), number, **place)

    @cached_property
    def word_rows(self) -> list[Row]:
        """The syntactic words: neither multiword tokens nor empty nodes."""
        return [row for row in self.rows if row.id.isdigit()]

    @cached_property
    def words(self) -> list[str]:
        return [row.form for row in self.word_rows]

    @cached_property
    def heads(self) -> np.ndarray | None:
        """Counted from 1, with 0 for a root. None unless every word has one."""
        column = [row.head for row in self.word_rows]
        return None if "_" in column else np.array(column, dtype=np.int64)

    @property
    def root(self) -> int | None:
        """The position, from 0, of the first word whose head is 0."""
        return None if self.heads is None else int(self.heads.argmin())

    @property
    def relations(self) -> list[str]:
        """A root's is always `root`, however the file spells it."""
        return ["root" if row.head == "0" else row.deprel for row in self.word_rows]

    @property
    def has_empty_nodes(self) -> bool:
        return any("." in row.id for row in self.rows)

    @cached_property
    def id(self) -> str:
        return self.comment("sent_id") or str(self.number)

    @property
    def spaces(self) -> list[bool]:
        """Whether a space follows each word. `ca` + `n't` are joined; `de` + `el` are not."""
        tokens = self._tokens()
        after = [token.space_after for token, _ in tokens]
        if all(after) and (text := self.comment("text")):  # the file may not use SpaceAfter
            after = _spaces_in(text, [token.form for token, _ in tokens]) or after
        if len(tokens) == len(self.words):
            return after
        spaces = []
        for (token, words), space in zip(tokens, after, strict=True):
            spaces += ["".join(words) != token.form] * (len(words) - 1) + [space]
        return spaces

    def _tokens(self) -> list[tuple[Row, list[str]]]:
        """Each token as written, with its words: several for a multiword token."""
        if len(self.rows) == len(self.words):
            return [(row, [row.form]) for row in self.rows]
        tokens, done = [], 0
        for row in self.rows:
            if "." not in row.id and (last := int(row.id.rpartition("-")[2])) > done:
                tokens.append((row, self.words[done:last]))
                done = last
        return tokens

    @property
    def written(self) -> Text:
        """All that a probe may see of this sentence."""
        return Text.of(self.words, self.spaces)

    @property
    def text(self) -> str:
        tokens = (token.form + " " * token.space_after for token, _ in self._tokens())
        return self.comment("text") or "".join(tokens).strip()

    def comment(self, key: str) -> str | None:
        """The value in the last comment of the form `# key = value`."""
        for line in reversed(self.comments):
            name, _, value = line.partition("=")
            if name[1:].strip() == key and value.strip():
                return value.strip()
        return None

    def place(self, word: int = 0) -> str:
        """The file and line of a word (from 0), for messages."""
        offset = self.rows.index(self.word_rows[min(word, len(self.words) - 1)])
        return f"{self.source}, line {self.line + offset}"

    def without_empty_nodes(self) -> "Sentence":
        """They belong to the enhanced graph, and are invalid once `with_tree` drops it."""
        return replace(self, rows=tuple(row for row in self.rows if "." not in row.id))

    def with_tree(self, heads: Sequence[int] | np.ndarray, relations: Sequence[str]) -> "Sentence":
        """The same sentence with another tree, and without the old one's enhanced graph."""
        arcs = zip(map(str, heads), relations, strict=True)
        rows = []
        for row in self.rows:
            head, deprel = next(arcs) if row.is_word else ("_", "_")
            rows.append(row._replace(head=head, deprel=deprel, deps="_"))
        return replace(self, rows=tuple(rows))
