"""Words for a blank Chinese pipeline, whose own tokenizer makes each character a word."""

from typing import Any

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc

from ..treebank.tokenizing import tokenize


class ChineseWords:
    """Finds words as the commands do, unless some pipe was trained on single characters."""

    def __init__(self, nlp: Language) -> None:
        self.nlp, self.characters = nlp, nlp.tokenizer

    def __getattr__(self, name: str) -> Any:
        """Saving and loading are the first tokenizer's, which the pipeline's config still names."""
        if name not in ("vocab", "to_disk", "from_disk", "to_bytes", "from_bytes"):
            raise AttributeError(name)
        return getattr(self.characters, name)

    def __call__(self, text: str) -> Doc:
        if any(isinstance(pipe, TrainablePipe) for _, pipe in self.nlp.components):
            return self.characters(text)
        return tokenize(text, "zh", self.vocab)


def use_words(nlp: Language) -> None:
    """A tokenizer that the user chose, such as jieba or pkuseg, stays."""
    if getattr(nlp.tokenizer, "segmenter", None) == "char":
        nlp.tokenizer = ChineseWords(nlp)
