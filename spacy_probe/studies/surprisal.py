"""`surprisal`: how unexpected each word is to a model, in bits."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from spacy.tokens import Doc

from ..common.files import StrPath
from ..common.words import Text
from ..compute.runner import Runner
from ..errors import ProbeError
from ..evaluation.identity import display_names
from ..methods.base import require_lm_head
from ..methods.surprisal import Surprisal
from ..models.written import as_written
from ..pipeline.annotate import sentences_of
from ..pipeline.docs import each_doc, span_sentence
from ..pipeline.storage import probe_names
from ..pipeline.trees import PARSER, find_trees, words_of
from ..probe import Probe
from ..treebank import Sentence, Treebank
from ..treebank.inputs import Input
from ..treebank.languages import ANY_LANGUAGE, language_code, shared_language
from ..treebank.sources import CONLL_SUFFIXES, suffix
from ..treebank.text import text_sentences
from .stimuli.study import open_probes
from .stimuli.systems import model_identity

COLUMNS = ["surprisal", "surprisal_uncorrected"]


class _Keyed(NamedTuple):
    sentence: Sentence
    keys: dict[str, Any]  # the columns that say where it is: a value, or one for each word


def surprisal(
    source: StrPath | Treebank | Doc | Iterable[Doc] | Iterable[str],
    *,
    model: Any = None,
    lang: str | None = None,
    lines: str = "auto",
    words: str = "auto",
    cache: StrPath | None = None,
    runner: Runner | None = None,
    **options: Any,
) -> pd.DataFrame:
    """A row per word and model. `model` may be a list, and `options` are those of `evaluate`.

    `source` is a file of text or CoNLL-U, a text, a list of sentences, or Docs. The keys are those
    of `arcs`: `sentence` counts from 0 and `id` from 1, and Docs add `doc` and `token`.
    """
    found, own_lang = _read(source, lang and language_code(lang), lines, words)
    if not found:
        raise ProbeError("There are no words in this input.")
    columns: dict[str, list[Any]] = {}
    for sentence, keys in found:
        size = len(sentence.words)
        for name, value in (keys | {"id": [*range(1, size + 1)], "form": sentence.words}).items():
            columns.setdefault(name, []).extend(value if type(value) is list else [value] * size)
    texts = [_surface(sentence) for sentence, _ in found]
    names = [sentence.id for sentence, _ in found]
    probes = open_probes(model, lang or own_lang, cache, runner, options, ("method", "decoder"))
    values, identities = [], []
    for probe in probes:
        values.append(np.concatenate(word_surprisals(probe, texts, names)))
        identities.append(model_identity(probe))
    return pd.concat(
        [
            pd.DataFrame(columns | dict(zip(COLUMNS, own.T, strict=True)) | {"model": name})
            for own, name in zip(values, display_names(identities), strict=True)
        ],
        ignore_index=True,
    )


def word_surprisals(
    probe: Probe, texts: Sequence[Text], names: Sequence[str], corrected: bool = True
) -> list[np.ndarray]:
    """For each text (words, `COLUMNS`). A word in which no piece starts has none, and gets 0."""
    encoder = probe.encoder
    require_lm_head(encoder, "a word's probability")
    written = [as_written(text, encoder.checkpoint.vocabulary) for text in texts]
    passes = Surprisal(masked=not encoder.causal, corrected=corrected and encoder.causal)
    results = probe.runner.run(encoder, [passes], [one.text for one in written], names)
    by_text = []
    for (_, units), measured in zip(written, results, strict=True):
        values = np.zeros((len(units), len(COLUMNS)))
        if measured is not None:
            values[[unit is not None for unit in units]] = measured[passes]["surprisal"]
        by_text.append(values)
    return by_text


def _surface(sentence: Sentence) -> Text:
    """French `du` is read as written: it takes the place of `de`, and `le` is left blank."""
    forms = [*sentence.words]
    for row in sentence.rows:
        first, dash, last = row.id.partition("-")
        if dash and "".join(parts := forms[int(first) - 1 : int(last)]) != row.form:
            forms[int(first) - 1 : int(last)] = [row.form] + [""] * (len(parts) - 1)
    spaces = [*sentence.spaces]
    for word in range(len(forms) - 1):
        spaces[word] &= bool(forms[word + 1])
    return Text.of(forms, spaces)


def _read(source: Any, lang: str | None, lines: str, words: str) -> tuple[list[_Keyed], str]:
    """The sentences, and their language."""
    code = lang or ANY_LANGUAGE
    if isinstance(source, str) and _is_text(source):
        sentences = text_sentences(source, code, lines, words)
        return [_Keyed(one, {"sentence": n}) for n, one in enumerate(sentences)], code
    if isinstance(source, str | os.PathLike):
        source = Input(source, lang, lines, words).treebank()
    if isinstance(source, Treebank):
        numbered = enumerate(source.sentences)
        return [_Keyed(one, {"sentence": n, "sent_id": one.id}) for n, one in numbered], source.lang
    given = [source] if isinstance(source, Doc) else [*source]
    if all(isinstance(one, str) for one in given):
        each = (text_sentences(" ".join(str(text).split()), code, "whole", words) for text in given)
        return [_Keyed(own[0], {"sentence": n}) for n, own in enumerate(each) if own], code
    docs = each_doc(given)
    if words != "auto":
        raise ProbeError("Docs have their words already. Leave `words` out, or give their text.")
    code = lang or shared_language(doc.lang_ or ANY_LANGUAGE for doc in docs)
    return [keyed for n, doc in enumerate(docs) for keyed in _of_doc(doc, n, code)], code


def _is_text(source: str) -> bool:
    """Words with spaces between them, unless they are a file's name or end like one."""
    is_named = os.path.exists(source) or suffix(Path(source)) in (*CONLL_SUFFIXES, ".txt")
    return len(source.split()) > 1 and not is_named


def _of_doc(doc: Doc, number: int, lang: str) -> Iterator[_Keyed]:
    """The sentences of the latest probe's trees, so that they are numbered as in `arcs`."""
    trees = find_trees(doc, [PARSER, *probe_names(doc)][-1])
    for index, span in enumerate([tree.span for tree in trees] or sentences_of(doc, lang)):
        if words_of(span):
            sentence, tokens = span_sentence(span, index + 1)
            keys = {"doc": number, "sentence": index, "token": [token.i for token in tokens]}
            yield _Keyed(sentence, keys)
