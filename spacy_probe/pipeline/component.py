"""The `saliency_parser` component."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import minibatch

from ..common.files import StrPath, write_file
from ..config.settings import load_settings
from ..decoders import decode, reads_gold
from ..errors import ProbeError
from ..treebank.text import split_sentences
from .masked_lm import MaskedLM, Request
from .scorer import score_examples
from .storage import GOLD, PROBES, impact_rows, offsets, set_parse, store, stored_trees

FORMAT_VERSION = 1


class SaliencyParser(Pipe):
    """Induces a tree for each sentence. It reads the words and the sentence boundaries only."""

    def __init__(
        self, name: str, lang: str, model: MaskedLM, options: dict[str, Any], overwrite: bool
    ) -> None:
        self.name, self.model, self.overwrite = name, model, overwrite
        self.options = {key: value for key, value in options.items() if value is not None}
        self.settings = load_settings(lang, model=model.source, **self.options)
        model.source = self.settings.model
        if reads_gold(self.settings.decoder):
            raise ProbeError(
                "This decoder is given the gold root, which a pipeline never reads. Choose another"
                " decoder, or run it with `spacy probe evaluate`."
            )

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            try:
                self._annotate(docs)
            except Exception:  # go through them singly, so that only the culprit is lost
                yield from super().pipe(docs)
            else:
                yield from docs

    def score(self, examples: Iterable[Example], **unused: Any) -> dict[str, Any]:
        return score_examples(examples, self.name, self.settings.scoring)

    def _annotate(self, docs: list[Doc]) -> None:
        sentences = [_sentences(doc) for doc in docs]
        words = [[token.text for token in span] for spans in sentences for span in spans]
        impacts = self.model.predict(Request(self.settings, words)) if words else []
        results = zip(impacts, words, strict=True)
        for doc, spans in zip(docs, sentences, strict=True):
            trees = []
            for span, (impact, text) in zip(spans, results, strict=False):
                heads = decode(self.settings.decoder, impact, text)
                store(span, PROBES, self.name, heads, impact_rows(impact.matrix))
                trees.append(offsets(heads))
            if trees:
                self._fill(doc, spans, np.concatenate(trees))

    def _fill(self, doc: Doc, sentences: list[Span], heads: np.ndarray) -> None:
        """Set spaCy's own heads, or at least its sentence starts, where the Doc has none."""
        parsed = doc.has_annotation("DEP") or doc.to_array("HEAD").any()
        if self.settings.decoder.gives_tree and (self.overwrite or not parsed):
            set_parse(doc, heads, ["dep" if head else "ROOT" for head in heads])
        elif not parsed:
            for sentence in sentences:
                for token in sentence:
                    token.is_sent_start = token.i == sentence.start

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        data = {"version": FORMAT_VERSION, "settings": self.settings.describe()}
        return srsly.msgpack_dumps(data | {"model": self.model.to_bytes()})

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "SaliencyParser":
        """What the config leaves open is restored as saved, whatever the defaults are now."""
        data = srsly.msgpack_loads(bytes_data)
        if data["version"] > FORMAT_VERSION:
            raise ProbeError("This pipeline was saved by a later spacy-probe. Upgrade to load it.")
        saved = data["settings"]
        if self.options.get("protocol", saved["protocol"]) == saved["protocol"]:
            self.settings = load_settings(model=self.settings.model, **saved | self.options)
        self.model.from_bytes(data["model"])
        return self

    def to_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> None:
        write_file(Path(path, "model"), self.to_bytes())

    def from_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> "SaliencyParser":
        return self.from_bytes(Path(path, "model").read_bytes())


def _sentences(doc: Doc) -> list[Span]:
    """A treebank's own sentences come first: `doc.sents` is derived from its gold heads."""
    read = [tree.span for tree in stored_trees(doc, GOLD)]
    if sum(map(len, read)) == len(doc):
        return read
    return list(doc.sents) if doc.has_annotation("SENT_START") else split_sentences(doc)
