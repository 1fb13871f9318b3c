"""`parse`: sentences in, and the same sentences under a probe's trees out, a chunk at a time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import cast

import numpy as np

from ..common.impact import Impact
from ..common.supervision import Supervision
from ..decoders import arc_probabilities_many, chosen
from ..probe import Probe
from ..treebank import Sentence, with_parse
from ..treebank.writer import is_finished

_CHUNK = 20_000  # words: enough to fill batches with sentences of one length


def parse_stream(
    probe: Probe,
    sentences: Iterable[Sentence],
    lang: str = "xx",
    confidence: bool = False,
    keep: bool = False,
) -> Iterator[list[Sentence]]:
    """Chunks of parsed sentences, in order. With `keep`, finished ones pass through unchanged."""
    probe.require_no_gold_root()
    supervision, kept, total = probe.supervision_on(lang=lang), 0, 0
    last: list[Sentence] = []
    with probe.runner.streaming():
        for chunk, is_last in _chunks(sentences):
            stays = [keep and is_finished(sentence) for sentence in chunk]
            wanted = [sentence for sentence, stay in zip(chunk, stays, strict=True) if not stay]
            parsed = iter(_parsed(probe, wanted, supervision, confidence) if wanted else ())
            done = [old if stay else next(parsed) for old, stay in zip(chunk, stays, strict=True)]
            kept, total = kept + sum(stays), total + len(chunk)
            if is_last:
                last = done
            else:
                yield done
    if last:  # only now, since the runner may yet refuse a text whose words are mostly unknown
        yield last
    if keep:
        probe.runner.say(f"Kept {kept} finished sentences, and parsed {total - kept}.")


def _parsed(
    probe: Probe, sentences: Sequence[Sentence], supervision: Supervision, confidence: bool
) -> list[Sentence]:
    """The same sentences under the probe's trees, which say what supervision went into them."""
    texts = [sentence.written for sentence in sentences]
    parses = probe.parse(texts, [f"{sentence.id} at {sentence.place()}" for sentence in sentences])
    confidences: list[np.ndarray | None] = [None] * len(parses)
    if confidence:
        impacts = [cast(Impact, parse.impact) for parse in parses]
        matrices = arc_probabilities_many(probe.settings.decoder, impacts, texts)
        confidences = [*map(chosen, matrices, (parse.heads for parse in parses))]
    results = zip(sentences, parses, probe.has_seen(texts).tolist(), confidences, strict=True)
    return [
        with_parse(sentence, parse, supervision, seen=seen, confidence=sure)
        for sentence, parse, seen, sure in results
    ]


def _chunks(sentences: Iterable[Sentence]) -> Iterator[tuple[list[Sentence], bool]]:
    """Each chunk, and whether it is the remainder."""
    chunk, words = [], 0
    for sentence in sentences:
        chunk.append(sentence)
        if (words := words + len(sentence.rows)) >= _CHUNK:
            yield chunk, False
            chunk, words = [], 0
    if chunk:
        yield chunk, True
