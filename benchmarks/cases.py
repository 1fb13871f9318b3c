"""What `speed.py` times. Each function is run in a process of its own."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from harness import peak_gigabytes, seconds, sentences_of

from spacy_probe.common.words import Text

PUD = Path(__file__).parent.parent / "assets" / "en_pud-r2.9.conllu"
PEER = "en_core_web_trf"
SAMPLED_ROWS = 6  # of the plain loop, in each sentence
WARM_UP = [Text.of(["Every", "model", "reads", "this", "before", "it", "is", "timed", "."])]


class Timing(NamedTuple):
    seconds: float
    gigabytes: float


def evenly_spaced(count: int) -> list[Text]:
    corpus = sentences_of(PUD)
    return [corpus[(2 * number + 1) * len(corpus) // (2 * count)] for number in range(count)]


def plain_loop(model: str, method: str, texts: Sequence[Text]) -> float:
    """Seconds, from a sample of rows: all rows of one sentence cost the same."""
    from plain import Plain, PlainCausal
    from transformers import AutoConfig, logging

    from spacy_probe.models.architectures import kind_of

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    causal = kind_of(AutoConfig.from_pretrained(model)) == "causal"
    plain, total = (PlainCausal if causal else Plain)(model), 0.0
    plain.matrix(method, ["Warm", "up"])
    for text in texts:
        ids, owners = plain.encode(list(text))
        rows, one_row = plain.rows(method, owners), getattr(plain, method)
        times = [seconds(partial(one_row, ids, owners, row)) for row in rows[1:][:SAMPLED_ROWS]]
        total += float(np.mean(times)) * len(rows)
    return total


def component(config: dict[str, Any], texts: Sequence[Text]) -> Timing:
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("saliency_parser", config=config)
    return _piped(nlp, texts)


def peer(texts: Sequence[Text]) -> Timing:
    """spaCy's own transformer pipeline, with only the parts that give a tree and word classes."""
    import spacy

    return _piped(spacy.load(PEER, exclude=["ner", "lemmatizer"]), texts)


def _piped(nlp: Any, texts: Sequence[Text]) -> Timing:
    """`nlp.pipe` over Docs of one sentence each, once the model is loaded."""
    from spacy.tokens import Doc

    def parse(some: Sequence[Text]) -> None:
        starts = ([at == 0 for at in range(len(text))] for text in some)
        docs = (
            Doc(nlp.vocab, list(text), list(text.spaces), sent_starts=list(own))
            for text, own in zip(some, starts, strict=True)
        )
        list(nlp.pipe(docs))

    parse(WARM_UP)
    return Timing(seconds(partial(parse, texts)), peak_gigabytes())
