import numpy as np
import pytest
import torch
import transformers as hf
from helpers import assert_close, matrix
from plain import Plain
from toys import SENTENCES, save_toy

from spacy_probe import ProbeError
from spacy_probe.models import AutoProbedModel, Checkpoint, Encoder, load_checkpoint

WORDS = SENTENCES[0]


def fine_tune(base, folder):
    model = hf.AutoModelForTokenClassification.from_pretrained(base)
    for weight in model.parameters():
        weight.data += 0.02 * torch.randn_like(weight)
    model.save_pretrained(folder)
    hf.AutoTokenizer.from_pretrained(base).save_pretrained(folder)
    return str(folder), model


@pytest.mark.parametrize("kind", ["bert", "distilbert", "electra", "modernbert"])
def test_a_fine_tuned_model_borrows_its_base_models_head(tmp_path, kind):
    base = save_toy(kind, tmp_path / "base")
    folder, tuned = fine_tune(base, tmp_path / "tuned")
    with pytest.raises(ProbeError, match="set model.lm_head"):
        matrix(Encoder(load_checkpoint(folder)), "saliency", WORDS)

    plain = Plain(base)
    setattr(plain.model, plain.model.base_model_prefix, tuned.base_model.eval())
    checkpoint = load_checkpoint(folder, lm_head=base)
    ours = matrix(Encoder(checkpoint), "saliency", WORDS)
    assert_close(ours, plain.matrix("saliency", WORDS))

    rebuilt = AutoProbedModel.from_config(checkpoint.model.config)  # as a saved pipeline does
    rebuilt.load_state_dict(checkpoint.model.state_dict())
    again = Checkpoint(checkpoint.tokenizer, rebuilt, **checkpoint.provenance())
    assert again.lm_head == base
    assert np.array_equal(matrix(Encoder(again), "saliency", WORDS), ours)


def test_a_head_that_does_not_fit_is_refused(tmp_path, tiny_folder):
    folder, _ = fine_tune(save_toy("bert", tmp_path / "base"), tmp_path / "tuned")
    stranger = load_checkpoint(save_toy("bert", tmp_path / "stranger"), random_seed=7)
    stranger.model.save_pretrained(stranger.name)
    for lender, reason in [
        (folder, "no trained head itself"),
        (save_toy("gpt2", tmp_path / "gpt2"), "architectures differ"),
        (tiny_folder, "hidden sizes differ"),
        (stranger.name, "embeddings are unrelated"),
    ]:
        with pytest.raises(ProbeError, match=f"does not fit .*{reason}"):
            load_checkpoint(folder, lm_head=lender)
