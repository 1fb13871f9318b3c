"""Turning UD's content-word heads into function-word heads, in the manner of SUD."""

from .sentence import Sentence, main_relation

_VERBAL = ("aux", "cop")
_PROMOTED = ("case", "mark", *_VERBAL)
_SUBJECTS = ("nsubj", "csubj", "expl")


def promote_function_words(sentence: Sentence) -> Sentence:
    """Raise each `case`, `mark`, `aux` and `cop` above its head, the nearest first.

    The promoted word takes over the head and relation of the phrase, which becomes its `comp`.
    Subjects move to the highest auxiliary or copula. All other arcs stay.
    """
    if sentence.heads is None:
        return sentence
    heads, relations = [0, *sentence.heads.tolist()], ["", *sentence.relations]
    words = range(1, len(heads))

    def depth(word: int) -> int:
        steps = 0
        while word := heads[word]:
            steps += 1
        return steps

    def dependents(word: int, kinds: tuple[str, ...]) -> list[int]:
        found = [d for d in words if heads[d] == word and main_relation(relations[d]) in kinds]
        return sorted(found, key=lambda dependent: abs(dependent - word))

    for word in sorted(words, key=depth, reverse=True):
        top, subjects = word, dependents(word, _SUBJECTS)
        for function_word in dependents(word, _PROMOTED):
            if main_relation(relations[function_word]) in _VERBAL:
                for subject in subjects:
                    heads[subject] = function_word
            heads[function_word], relations[function_word] = heads[top], relations[top]
            heads[top], relations[top] = function_word, "comp"
            top = function_word
    return sentence.with_tree(heads[1:], relations[1:])
