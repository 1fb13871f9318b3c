"""The self-trained probe on a language that it never saw, and what that language's own text adds.

    python training/left_out.py

Each language is left out of the text in turn. The teacher's weights are fitted without it too, and
without the five other languages of its group. The list of candidate terms stays as it is.
"""

from collections import defaultdict

import numpy as np
from material import Material, groups, print_row
from teacher import as_terms, student_of, tuned_terms
from treebanks import FILES

from spacy_probe.fitting.cues import teacher_scores, teacher_signals
from spacy_probe.fitting.recipe import ADAPTING
from spacy_probe.fitting.self_training import self_train
from spacy_probe.methods.fitted.teacher import Teacher, weighted

_OWN_WORDS, _OTHER_WORDS, _TUNING_WORDS = 10_000, 4000, 2500  # of each language
# To see why a teacher that knows one language fails, it borrows some cues from one that knows many.
_BORROWED = {
    "function words": ("common", "log_count", "opens"),
    "word order": ("prepositions", "premodifiers", "verb_final", "leans"),
    "heads": ("receives", "gives", "aloof", "far", "punctuated", "unlike"),
}


def borrowing(
    own: Teacher, other: Teacher, cues: tuple[str, ...], text: Material
) -> list[np.ndarray]:
    scores = []
    for ours, theirs in zip(
        *(teacher_signals(each, text.corpus, text.states) for each in (own, other)), strict=True
    ):
        mixed = ours.cues._replace(**{cue: getattr(theirs.cues, cue) for cue in cues})
        scores.append(weighted(own.terms, ours._replace(cues=mixed)))
    return scores


def main() -> None:
    material, table = Material.of(FILES, _OWN_WORDS), defaultdict[str, dict[str, float]](dict)
    for group in groups(material.codes):
        is_tuned_on = ~np.isin(material.languages, group) & (material.words_before < _TUNING_WORDS)
        terms = as_terms(tuned_terms(material.among(is_tuned_on)))
        for code in group:
            is_own = material.languages == code
            own = material.among(is_own)
            others = material.among(~is_own & (material.words_before < _OTHER_WORDS))
            (teacher, shipped), (own_teacher, alone) = (
                student_of(others, terms),
                student_of(own, terms),
            )
            taught = teacher_scores(teacher, own.corpus, own.states)
            adapted = self_train(own.corpus, own.states, taught, ADAPTING, 0, shipped)
            rows = {
                "the other languages' probe": own.scores(shipped),
                "started from it": own.scores(adapted),
                "from nothing": own.scores(alone),
                "the other languages' teacher": taught,
                "its own teacher": teacher_scores(own_teacher, own.corpus, own.states),
            }
            for name, cues in _BORROWED.items():
                rows[f"  borrowing cues for {name}"] = borrowing(own_teacher, teacher, cues, own)
            for row, scores in rows.items():
                table[row] |= own.uas(scores)
    for row, by_language in table.items():
        print_row(row, dict(sorted(by_language.items())))


if __name__ == "__main__":
    main()
