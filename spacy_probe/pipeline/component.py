"""The `saliency_parser` component: a `Probe`, applied to Docs and saved with its pipeline."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, cast

import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import logger, minibatch
from thinc.api import get_torch_default_device

from ..common.files import StrPath, write_file
from ..common.supervision import Supervision
from ..compute.runner import PipelineRunner
from ..config.layering import Section, merge
from ..config.settings import Settings, load_settings
from ..errors import ProbeError
from ..evaluation.run import scoring_of
from ..methods.fitted.method import fitted_parts, saved_weights, with_saved_weights
from ..methods.fitted.weights import Weights
from ..probe import Probe
from ..treebank.languages import language_code
from .annotate import Annotator, may_fill, sentences_of
from .chinese import use_words
from .chunks import NounChunks
from .filling import TREE, has_own_tags
from .scorer import score_examples, score_line
from .storage import span_text

FORMAT_VERSION = 3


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
        self._supervision: Supervision | None = None
        self._check_settings()
        self._offer_noun_chunks()
        use_words(nlp)

    def _check_settings(self) -> None:
        """A pipeline that is being loaded brings its fitted probe along, and needs no folder.

        So a fault in the folder, and no other, waits until the probe is first used.
        """
        options = dict(self.options)
        try:
            if "fitted" in options:
                Weights.load(options["fitted"])
        except ProbeError:
            del options["fitted"]
            self._use(load_settings(self.lang, model=self.model_options, **options))
            self._probe = None
        else:
            self._probe = self.probe

    @property
    def probe(self) -> Probe:
        if self._probe is None:
            self._use(load_settings(self.lang, model=self.model_options, **self.options))
        return cast(Probe, self._probe)

    def _use(self, settings: Settings) -> None:
        probe = Probe.with_settings(settings, self.runner)
        probe.require_no_gold_root()
        self._probe, self._supervision = probe, None

    @property
    def settings(self) -> Settings:
        return self.probe.settings

    @property
    def supervision(self) -> Supervision:
        """How much its trees owe to gold ones, and whether it was fitted to this language."""
        if self._supervision is None:
            self._supervision = self.probe.supervision_on(lang=self.lang)
        return self._supervision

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
        """Under this pipe's name; and under spaCy's own names, which `spacy evaluate` prints.

        That command has no place for a baseline or for the supervision, so they are logged.
        """
        examples, name = list(examples), self.name
        spans = (span for one in examples for span in sentences_of(one.reference, self.lang))
        texts = [*map(span_text, spans)]
        self.probe.require_unseen(texts)
        supervision = self.probe.supervision_on(texts, self.lang)
        scores = score_examples(examples, name, scoring_of(self.settings.scoring))
        scores[f"{name}_supervision"] = supervision.to_json()
        if self.probe.fitted_to_gold:
            scores[f"{name}_reads_gold"] = True
        if scores[f"{name}_uas"] is not None:
            logger.warning("%s", score_line(scores, name, supervision))
        if self._is_the_parser():
            scores |= {"dep_uas": scores[f"{name}_uas"], "dep_las": scores.get(f"{name}_las")}
        if f"{name}_upos" in scores and not any(has_own_tags(one.predicted) for one in examples):
            scores["pos_acc"] = scores[f"{name}_upos"]
        return scores

    def _is_the_parser(self) -> bool:
        """Whether in this pipeline it is a probe that fills `token.head`, and no trained pipe."""
        running = (self.nlp.get_pipe_meta(name).assigns for name in self.nlp.pipe_names)
        is_free = self.overwrite or not any("token.dep" in assigned for assigned in running)
        return is_free and TREE in may_fill(self.nlp, self.name)

    def _offer_noun_chunks(self, docs: Iterable[Any] = ()) -> None:
        """A Doc takes its rules from the vocabulary when it is made, or read from a DocBin."""
        vocab, by_default = cast(Any, self.nlp.vocab), self._is_the_parser()
        vocab.get_noun_chunks = NounChunks.over(vocab.get_noun_chunks, by_default)
        for doc in docs:
            doc.noun_chunks_iterator = NounChunks.over(doc.noun_chunks_iterator, by_default)

    def _annotate(self, docs: list[Doc]) -> None:
        sentences = [sentences_of(doc, self.lang) for doc in docs]
        if not (texts := [span_text(span) for spans in sentences for span in spans]):
            return
        parses, seen = iter(self.probe.parse(texts)), iter(self.probe.has_seen(texts).tolist())
        fills, decoder = may_fill(self.nlp, self.name), self.settings.decoder
        annotate = Annotator(self.name, decoder, self.supervision, fills, self.overwrite)
        for doc, spans in zip(docs, sentences, strict=True):
            annotate(doc, spans, [*islice(parses, len(spans))], [*islice(seen, len(spans))])
        self._offer_noun_chunks(docs)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        from .saved_model import pack_model

        settings = replace(self.settings, method=self.probe.method).describe()
        data = {"version": FORMAT_VERSION, "settings": settings, "source": self.settings.model}
        data["fitted"] = saved_weights(self.probe.method)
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
        is_same_model = model.get("name", source["name"]) == source["name"]
        if "fitted" not in options:
            if options.get("protocol", saved["protocol"]) == saved["protocol"]:
                options = merge(saved, options)
            model = source | model if is_same_model else model
        settings = load_settings(self.lang, model=model, **options)
        if not is_same_model:  # it has shipped weights of its own
            folders = {part.folder for part in fitted_parts(settings.method)}
            fitted = {folder: weights for folder, weights in fitted.items() if folder in folders}
        self._use(replace(settings, method=with_saved_weights(settings.method, fitted)))
        self._offer_noun_chunks()  # now that the whole pipeline is there
        self.runner.keep(
            self.settings.model, unpack_model(data["model"], source, self.settings.model)
        )
        return self
