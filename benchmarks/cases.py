"""What `speed.py` times. Each function is run in a process of its own."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from harness import peak_gigabytes, seconds, sentences_of

from spacy_probe.common.words import Text
from spacy_probe.models import linear

ASSETS = Path(__file__).parent.parent / "assets"
REPEATED_BELOW = 3  # seconds; a shorter case is noisy, so it takes the better of two runs
SAMPLED_ROWS = {"saliency": 36, "perturbed_masking": 6}  # of the plain loop, over all sentences


class Sample(NamedTuple):
    """Evenly spaced sentences of PUD, each cut or run on to `words` words if that is given."""

    sentences: int
    words: int | None = None
    lang: str = "en"

    def texts(self) -> list[Text]:
        corpus = _treebank(self.lang)
        starts = (2 * np.arange(self.sentences) + 1) * len(corpus) // (2 * self.sentences)
        if self.words is None:
            return [corpus[start] for start in starts]
        running = ([word for text in corpus[start:][:30] for word in text] for start in starts)
        return [Text.of(words[: self.words]) for words in running]

    def __str__(self) -> str:
        cut = f" of {self.words} words" if self.words else ""
        return f"{self.sentences} {self.lang}{cut}"


class Timing(NamedTuple):
    seconds: float
    gigabytes: float
    gflop: float | None = None  # of the linear layers' products


@cache
def _treebank(lang: str) -> list[Text]:
    return sentences_of(ASSETS / f"{lang}_pud-r2.9.conllu")


def matrix_product_peak(precision: str) -> float:
    """GFLOPS of a feed-forward layer's product, by the faster of torch's two libraries."""
    dtype = linear.PRECISIONS[precision]
    weight, x = torch.randn(3072, 768, dtype=dtype), torch.randn(2048, 768, dtype=dtype)
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, len(x))
    kernels = [
        partial(torch.nn.functional.linear, x, weight),
        partial(torch.ops.mkldnn._linear_pointwise, x, packed, None, "none", [], ""),
    ]
    best = min(seconds(kernel) for kernel in kernels for _ in range(15))
    return 2 * x.numel() * len(weight) / best / 1e9


def plain_loop(model: str, sample: Sample, method: str) -> float:
    """Seconds, from a sample of rows: all rows of one sentence cost the same."""
    from plain import Plain, PlainCausal
    from transformers import AutoConfig, logging

    from spacy_probe.models.architectures import kind_of

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    causal = kind_of(AutoConfig.from_pretrained(model)) == "causal"
    plain, total = (PlainCausal if causal else Plain)(model), 0.0
    plain.matrix(method, ["Warm", "up"])
    for text in sample.texts():
        ids, owners = plain.encode(list(text))
        rows = plain.rows(method, owners)
        count = min(6, -(-SAMPLED_ROWS[method] // sample.sentences))
        times = [seconds(partial(getattr(plain, method), ids, owners, r)) for r in rows[1:][:count]]
        total += float(np.mean(times)) * len(rows)
    return total


def component(config: dict[str, Any], sample: Sample, one_by_one: bool = False) -> Timing:
    """`nlp.pipe`, or `nlp` on each sentence, with the model loaded."""
    work = _count_products()
    parse = _pipeline("saliency_parser", config, sample, one_by_one)
    work.clear()
    taken, gflop = seconds(parse), sum(work) / 1e9
    if taken < REPEATED_BELOW:
        taken = min(taken, seconds(parse))
    return Timing(taken, peak_gigabytes(), gflop)


def stock_pipe(model: str, sample: Sample) -> float:
    """Seconds for spacy-transformers' own component, which only computes the hidden states."""
    return seconds(_pipeline("transformer", {"model": {"name": model}}, sample, False))


def command(arguments: list[str], sample: Sample) -> tuple[Timing, Timing]:
    """A whole `spacy probe` command: with an empty cache, and the best of three reruns."""
    from spacy_probe.treebank import read_treebank, to_conllu

    wanted = {text.words for text in sample.texts()}
    treebank = read_treebank(ASSETS / f"{sample.lang}_pud-r2.9.conllu").sentences
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"{sample.lang}_sample.conllu")
        file.write_text(to_conllu([s for s in treebank if s.written.words in wanted]), "utf-8")
        run = partial(_python, "-m", "spacy", "probe", *arguments, str(file), "--cache", folder)
        first = Timing(run(), peak_gigabytes())
        return first, Timing(min(run() for _ in range(3)), 0)


def import_spacy() -> float:
    return min(_python("-c", "import spacy") for _ in range(3))


def _python(*arguments: str) -> float:
    run = partial(subprocess.run, [sys.executable, *arguments], stdout=subprocess.DEVNULL)
    return seconds(partial(run, stderr=subprocess.DEVNULL, check=True))


def _pipeline(
    factory: str, config: dict[str, Any], sample: Sample, one_by_one: bool
) -> Callable[[], object]:
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.blank("xx")
    nlp.add_pipe(factory, config=config)
    nlp.initialize()

    def parse(texts: list[Text]) -> list[Doc]:
        docs = (
            Doc(nlp.vocab, list(t), list(t.spaces), sent_starts=[i == 0 for i in range(len(t))])
            for t in texts
        )
        return list(map(nlp, docs) if one_by_one else nlp.pipe(docs))

    parse([Text.of(["Warm", "up"])])
    return partial(parse, sample.texts())


def _count_products() -> list[int]:
    """From now on, the list gets the floating-point operations of each linear layer's product."""
    work: list[int] = []

    def counted(method: Any) -> Any:
        def call(product: Any, *given: Any) -> torch.Tensor:
            before = len(work)
            result = method(product, *given)
            x = [value for value in given if isinstance(value, torch.Tensor)][-1]
            work[before:] = [2 * x.numel() * result.shape[-1]]  # once, if one calls the other
            return result

        return call

    for name in ("__call__", "added_to"):
        setattr(linear._Product, name, counted(getattr(linear._Product, name)))
    return work
