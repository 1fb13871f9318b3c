"""Gold trees as flat arrays."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...treebank import Sentence

UNANNOTATED = -(2**31)  # the head of a word that has none in gold; no system predicts it
BLANK = ("_", "")  # a label that was never given


def scored_relations(relations: Iterable[str]) -> np.ndarray:
    """Without subtypes, as the official evaluator compares them. spaCy's ROOT is UD's root."""
    main = (relation.partition(":")[0] for relation in relations)
    return np.array(["root" if relation == "ROOT" else relation for relation in main], object)


def are_labelled(relations: Iterable[str]) -> bool:
    """A file of bare trees has only placeholders in its DEPREL column."""
    return not {*scored_relations(relations)} <= {"root", "dep", *BLANK}


class Gold:
    """Each array has one entry per word of the corpus. IDs and heads count from 1 per sentence."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sizes = np.array([len(sentence.words) for sentence in sentences])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.sentence = np.repeat(np.arange(len(sentences)), self.sizes)
        self.id = np.arange(self.sizes.sum()) - self.starts[self.sentence] + 1
        rows = [row for sentence in sentences for row in sentence.word_rows]
        self.head = np.array([UNANNOTATED if row.head == "_" else int(row.head) for row in rows])
        self.relation = np.array([r for sentence in sentences for r in sentence.relations], object)
        self.labels = {
            "las": scored_relations(row.deprel for row in rows),
            "upos": np.array([row.upos for row in rows], object),
        }
        self.is_punctuation = (self.labels["upos"] == "PUNCT") | (self.relation == "punct")
        self.is_root = self.head == 0
        self.is_annotated = self.head != UNANNOTATED

    def has_label(self, metric: str) -> np.ndarray:
        """Per word: whether gold has the label that `las` or `upos` compares."""
        labels = self.labels[metric]
        return ~np.isin(labels, BLANK) & (metric == "upos" or are_labelled(labels))

    def at(self, values: np.ndarray, ids: np.ndarray, otherwise: object) -> np.ndarray:
        """For each word, `values` at the word of its sentence that `ids` names, if there is one."""
        exists = (ids >= 1) & (ids <= self.sizes[self.sentence])
        found = values[np.where(exists, self.starts[self.sentence] + ids - 1, 0)]
        return np.where(exists, found, otherwise)  # type: ignore[call-overload]

    def per_sentence(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.sentence, values, len(self.sizes))

    def split(self, values: np.ndarray) -> list[np.ndarray]:
        return np.split(values, self.starts[1:])
