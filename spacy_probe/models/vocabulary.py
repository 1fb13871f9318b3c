"""Each word's pieces, as the tokenizer makes them of the sentence as it is written."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any

from tokenizers import PreTokenizedString, Token, Tokenizer

from ..common.words import Text

SPACINGS = ("natural", "every_word")
_REMEMBERED_WORDS = 2**15


@dataclass(frozen=True)
class Vocabulary:
    """What we need of a tokenizer, in a form that loads without transformers."""

    backend: Tokenizer  # adds no special token, and reads a literal "[MASK]" as text
    opening: list[int]  # the special pieces before a sentence,
    closing: list[int]  # and after it
    reserved: list[int]  # the special pieces that no text may become
    unknown: int
    added: dict[int, int]  # for words added to the vocabulary: from the backend's id to the model's
    spacing: str

    @classmethod
    def of(cls, tokenizer: Any, spacing: str) -> "Vocabulary":
        source = tokenizer.backend_tokenizer
        backend = Tokenizer(source.model)
        backend.normalizer, backend.pre_tokenizer = source.normalizer, source.pre_tokenizer
        special = set(tokenizer.all_special_ids)
        added = {
            piece: token
            for piece, token in source.get_added_tokens_decoder().items()
            if not (token.special or piece in special)
        }
        backend.add_tokens(list(added.values()))
        ours = {token.content: n for n, token in backend.get_added_tokens_decoder().items()}
        frame = tokenizer("a")
        inside = [position for position, word in enumerate(frame.word_ids()) if word is not None]
        return cls(
            backend,
            opening=frame["input_ids"][: inside[0]],
            closing=frame["input_ids"][inside[-1] + 1 :],
            reserved=sorted(special - {tokenizer.unk_token_id}),
            unknown=tokenizer.unk_token_id or 0,
            added={ours[token.content]: piece for piece, token in added.items()},
            spacing=spacing,
        )

    def to_json(self) -> str:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return json.dumps(values | {"backend": self.backend.to_str()})

    @classmethod
    def from_json(cls, text: str) -> "Vocabulary":
        values = json.loads(text)
        added = {int(ours): theirs for ours, theirs in values["added"].items()}
        return cls(**values | {"backend": Tokenizer.from_str(values["backend"]), "added": added})

    def by_word(self, text: Text) -> list[list[int]]:
        """At least one piece for each word."""
        if self._sees_spaces:
            return [self._as_text(pieces) for pieces in self._of_running_text(text)]
        return [list(self._of_word(word)) for word in text.words]

    @cached_property
    def _sees_spaces(self) -> bool:
        """WordPiece and its kin drop spaces, and mark in their pieces where a word is cut."""
        marks = ("continuing_subword_prefix", "end_of_word_suffix")
        return not any(getattr(self.backend.model, mark, None) for mark in marks)

    @cached_property
    def _of_word(self) -> Callable[[str], list[int]]:
        @lru_cache(_REMEMBERED_WORDS)
        def pieces(word: str) -> list[int]:
            ids = self.backend.encode([word], is_pretokenized=True).ids
            return self._as_text([self.added.get(piece, piece) for piece in ids])

        return pieces

    def _of_running_text(self, text: Text) -> list[list[int]]:
        written, word_at = self._write(text)
        by_word: list[list[int]] = [[] for _ in text]
        encoding, symbols = self.backend.encode(written), None
        for piece, token, (start, end) in zip(
            encoding.ids, encoding.tokens, encoding.offsets, strict=True
        ):
            if word_at[start] == word_at[max(start, end - 1)]:
                by_word[word_at[start]].append(self.added.get(piece, piece))
                continue
            symbols = symbols or self._symbols(written)
            near = [(symbol, word_at[at]) for symbol, at in symbols if start <= at < end]
            for word, pieces in self._cut(token, near):
                by_word[word] += pieces
        return by_word

    def _write(self, text: Text) -> tuple[str, list[int]]:
        """The sentence, and the word of each character. A space belongs to the word after it."""
        if self.spacing == "natural":
            spaced = [False, *text.spaces[:-1]]
        else:
            adds_one_itself = self.backend.encode("a a").ids == 2 * self.backend.encode("a").ids
            spaced = [not adds_one_itself] + [True] * (len(text) - 1)
        parts = [" " * space + word for space, word in zip(spaced, text.words, strict=True)]
        return "".join(parts), [word for word, part in enumerate(parts) for _ in part]

    def _symbols(self, written: str) -> list[tuple[str, int]]:
        """The text in the alphabet of the pieces, with the position that each symbol stems from."""

        def one_by_one(chunk: str) -> list[Token]:
            tokens, start = [], 0
            for symbol in chunk:
                end = start + len(symbol.encode())
                tokens.append(Token(0, symbol, (start, end)))
                start = end
            return tokens

        chunks = PreTokenizedString(written)
        if self.backend.normalizer:
            chunks.normalize(self.backend.normalizer.normalize)
        if self.backend.pre_tokenizer:
            self.backend.pre_tokenizer.pre_tokenize(chunks)
        chunks.tokenize(one_by_one)
        encoding = chunks.to_encoding()
        return [
            (symbol, at) for symbol, (at, _) in zip(encoding.tokens, encoding.offsets, strict=True)
        ]

    def _cut(self, token: str, near: Sequence[tuple[str, int]]) -> list[tuple[int, list[int]]]:
        """A piece that spans several words, as each word's pieces. `near` pairs symbols and words.

        A piece of bytes may hold only part of its first and last characters' symbols.
        """
        first = "".join(symbol for symbol, _ in near).find(token)
        own = near[first : first + len(token)] if first >= 0 else near
        parts = groupby(own, key=lambda pair: pair[1])
        spelt = [(word, "".join(symbol for symbol, _ in pairs)) for word, pairs in parts]
        return [(word, [t.id for t in self.backend.model.tokenize(part)]) for word, part in spelt]

    def _as_text(self, pieces: list[int]) -> list[int]:
        """Never empty, and with no special piece: SentencePiece matches even a literal "<s>"."""
        spelt = []
        for piece in pieces:
            if piece in self.reserved:
                letters = map(self.backend.token_to_id, self.backend.id_to_token(piece) or "")
                spelt += [self.unknown if letter is None else letter for letter in letters]
            else:
                spelt.append(piece)
        return spelt or [self.unknown]
