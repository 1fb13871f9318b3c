"""Lending a base model's language-model head to a model that was fine-tuned from it."""

import torch

from ..errors import ProbeError
from .checkpoint import Checkpoint

_LEAST_LIKENESS = 0.3  # of word embeddings: near 1 after fine-tuning, near 0 for strangers
_COMPARED_PIECES = 2048


def borrow_head(borrower: Checkpoint, lender: Checkpoint) -> None:
    """The head comes whole, with the lender's output embeddings."""
    if problem := _misfit(borrower, lender):
        raise ProbeError(
            f"The lm_head of {lender.name!r} does not fit {borrower.name!r}: {problem}. Name the"
            " model that it was fine-tuned from."
        )
    for name, part in lender.model.named_children():
        if part is not lender.model.base_model:
            setattr(borrower.model, name, part)
    borrower.model.config.tie_word_embeddings = False
    borrower.lm_head = lender.name


def _misfit(borrower: Checkpoint, lender: Checkpoint) -> str | None:
    if not lender.has_lm_head:
        return "it has no trained head itself"
    if type(borrower.model) is not type(lender.model):
        return "their architectures differ"
    ours, theirs = (each.model.get_input_embeddings().weight for each in (borrower, lender))
    if borrower.outline.hidden != lender.outline.hidden or ours.shape[1] != theirs.shape[1]:
        return "their hidden sizes differ"
    if len(ours) != len(theirs) or borrower.tokenizer.get_vocab() != lender.tokenizer.get_vocab():
        return "their vocabularies differ"
    step = max(1, len(ours) // _COMPARED_PIECES)
    samples = [weight.detach()[::step].float() for weight in (ours, theirs)]
    centred = [(sample - sample.mean(dim=0)).flatten() for sample in samples]
    if torch.cosine_similarity(centred[0], centred[1], dim=0) < _LEAST_LIKENESS:
        return "their word embeddings are unrelated"
    return None
