"""Finding the words of running text."""

from functools import cache

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import get_words_and_spaces
from spacy.vocab import Vocab

from .languages import ANY_LANGUAGE, has_tokenizer, language_code
from .unspaced import UNSPACED, segment

WORD_MODES = ("auto", "spaces")
SEGMENTED = ("zh", "ja", "th")  # written without spaces, and spaCy has a tokenizer for them

_MOST_NEW_WORDS = 50_000  # spaCy keeps every word that it has met, so we then start afresh


def tokenize(text: str, lang: str, vocab: Vocab | None = None) -> Doc:
    """spaCy's rules for the language. ICU finds the words that they leave without spaces."""
    nlp = blank(lang)
    if len(nlp.vocab.strings) > _strings_at_start(lang) + _MOST_NEW_WORDS:
        blank.cache_clear()
    if vocab is None and (nlp.lang in SEGMENTED or not UNSPACED.search(text)):
        return nlp.tokenizer(text)

    def by_rules(part: str) -> list[str]:
        return [token.text for token in nlp.tokenizer(part)]

    found = [word for line in text.splitlines() for word in segment(line, by_rules)]
    return Doc(nlp.vocab if vocab is None else vocab, *get_words_and_spaces(found, text))


@cache
def _strings_at_start(lang: str) -> int:
    return len(blank(lang).vocab.strings)


@cache
def blank(lang: str) -> Language:
    """spaCy's rules for the language, or else those for any language."""
    code = language_code(lang)
    if code == "zh" or not has_tokenizer(code):  # its Chinese makes each character a word
        return spacy.blank(ANY_LANGUAGE)
    try:
        return spacy.blank(code)
    except ImportError:  # Japanese, Korean, Thai and Vietnamese, without their own packages
        return spacy.blank(ANY_LANGUAGE)
