"""The `saliency_parser` component: a `Probe`, applied to Docs and saved with its pipeline."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, cast

import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import minibatch
from thinc.api import get_torch_default_device

from ..common.files import StrPath, write_file
from ..compute.runner import PipelineRunner
from ..config.layering import Section, merge
from ..config.settings import Settings, load_settings
from ..errors import ProbeError
from ..evaluation.run import scoring_of
from ..methods import Method
from ..methods.combine import Composite
from ..methods.fitted import Fitted, Weights
from ..probe import Probe, fitted_parts
from ..treebank.languages import language_code
from ..treebank.text import require_words, split_sentences
from .annotate import annotate, mark_fitted_to_gold, may_fill, span_text, treebank_spans
from .scorer import score_examples

FORMAT_VERSION = 2


class SaliencyParser(Pipe):
    """Induces a tree for each sentence. It reads the words and the sentence boundaries only."""

    def __init__(
        self, nlp: Language, name: str, model: Section, options: Section, overwrite: bool
    ) -> None:
        self.nlp, self.name, self.overwrite = nlp, name, overwrite
        self.lang = language_code(nlp.lang or "xx", strict=False)
        self.model_options, self.options = (
            {key: value for key, value in given.items() if value is not None}
            for given in (model, options)
        )
        self.runner = PipelineRunner(str(get_torch_default_device()))
        self._probe: Probe | None = None
        # A pipeline that is being loaded brings its fitted probe along, and needs no folder.
        with suppress(ProbeError) if "fitted" in self.options else nullcontext():
            self._probe = self.probe

    @property
    def probe(self) -> Probe:
        if self._probe is None:
            self._use(load_settings(self.lang, model=self.model_options, **self.options))
        return cast(Probe, self._probe)

    def _use(self, settings: Settings) -> None:
        probe = Probe(settings, self.runner)
        probe.require_no_gold_root()
        self._probe = probe

    @property
    def settings(self) -> Settings:
        return self.probe.settings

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
        examples, marks = list(examples), {}
        if self.probe.fitted_to_gold:
            spans = (span for example in examples for span in self._sentences(example.reference))
            self.probe.require_unseen([*map(span_text, spans)])
            marks = {f"{self.name}_reads_gold": True}
        return score_examples(examples, self.name, scoring_of(self.settings.scoring)) | marks

    def _annotate(self, docs: list[Doc]) -> None:
        sentences = [self._sentences(doc) for doc in docs]
        texts = [span_text(span) for spans in sentences for span in spans]
        parses = iter(self.probe.parse(texts) if texts else ())
        decoder, fill = self.settings.decoder, may_fill(self.nlp, self.name)
        fitted_to_gold = bool(texts) and self.probe.fitted_to_gold
        seen = iter(self.probe.has_seen(texts) if fitted_to_gold else ())
        for doc, spans in zip(docs, sentences, strict=True):
            own = list(islice(parses, len(spans)))
            annotate(doc, self.name, spans, own, decoder, overwrite=self.overwrite, fill=fill)
            if fitted_to_gold:
                mark_fitted_to_gold(spans, self.name, list(islice(seen, len(spans))))

    def _sentences(self, doc: Doc) -> list[Span]:
        """A treebank's own sentences come first: `doc.sents` is derived from its gold heads."""
        if (read := treebank_spans(doc)) is not None:
            return read
        require_words(doc, self.lang)
        if doc.has_annotation("SENT_START"):
            return list(doc.sents)
        return split_sentences(doc, self.lang)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        from .saved_model import pack_model

        settings = replace(self.settings, method=self.probe.method).describe()
        data = {"version": FORMAT_VERSION, "settings": settings, "source": self.settings.model}
        parts = fitted_parts(self.probe.method)
        data["fitted"] = {part.folder or "": part.weights.to_bytes() for part in parts}
        return srsly.msgpack_dumps(data | {"model": pack_model(self.probe.encoder.checkpoint)})

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "SaliencyParser":
        """Bytes come without their config, so their model replaces any that this pipeline names."""
        seed = {key: value for key, value in self.model_options.items() if key == "random_seed"}
        return self._restore(bytes_data, seed)

    def to_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> None:
        write_file(Path(path, "model"), self.to_bytes())

    def from_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> "SaliencyParser":
        return self._restore(Path(path, "model").read_bytes(), self.model_options)

    def _restore(self, bytes_data: bytes, model: Section) -> "SaliencyParser":
        """What the config leaves open is restored as saved, whatever the defaults are now."""
        from .saved_model import source_of_version_1, unpack_model

        data = srsly.msgpack_loads(bytes_data)
        if data["version"] > FORMAT_VERSION:
            raise ProbeError("This pipeline was saved by a later spacy-probe. Upgrade to load it.")
        saved, fitted, options = data["settings"], data.get("fitted", {}), dict(self.options)
        if options.get("fitted") in fitted:
            del options["fitted"]  # the saved settings and weights say all that its folder said
        source = data.get("source") or source_of_version_1(data["model"], self.settings.model)
        if "fitted" not in options:
            if options.get("protocol", saved["protocol"]) == saved["protocol"]:
                options = merge(saved, options)
            if model.get("name", source["name"]) == source["name"]:
                model = source | model
            else:
                fitted.pop("", None)  # another model has shipped weights of its own
        settings = load_settings(self.lang, model=model, **options)
        self._use(replace(settings, method=_with_weights(settings.method, fitted)))
        self.runner.keep(
            self.settings.model, unpack_model(data["model"], source, self.settings.model)
        )
        return self


def _with_weights(method: Method, saved: dict[str, bytes]) -> Method:
    """The method with its saved fitted probes, which are keyed by folder; "" is the shipped one."""
    if isinstance(method, Composite):
        return method.with_parts(lambda part: _with_weights(part, saved))
    if isinstance(method, Fitted) and (content := saved.get(str(method.folder or ""))):
        return method.holding(Weights.from_bytes(content))
    return method
