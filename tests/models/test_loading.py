import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from helpers import matrix
from huggingface_hub.utils import are_progress_bars_disabled
from safetensors.torch import load_file, save_file
from toys import save_toy

from spacy_probe import ProbeError
from spacy_probe.models import Encoder, load_checkpoint


def test_a_hub_model_records_its_commit_and_equals_its_copy(encoder, tiny_folder):
    assert re.fullmatch("[0-9a-f]{40}", encoder.checkpoint.revision)
    assert load_checkpoint(tiny_folder).fingerprint == encoder.checkpoint.fingerprint


def test_a_wrong_name_says_what_to_do(tmp_path):
    with pytest.raises(ProbeError, match="Cannot load the model .* Check the name or folder"):
        load_checkpoint(str(tmp_path / "absent"))


def test_no_network_says_what_to_do(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(ProbeError, match="without a network, give a folder"):
        load_checkpoint("nobody/never-downloaded")


@pytest.mark.parametrize("config", [transformers.BartConfig(), transformers.ViTConfig()], ids=type)
def test_another_kind_of_model_is_refused(tmp_path, config):
    config.save_pretrained(tmp_path)
    with pytest.raises(ProbeError, match="not a masked language model, a causal one or a T5"):
        load_checkpoint(str(tmp_path))


def test_a_missing_head_stops_only_the_methods_that_need_it(encoder, tmp_path):
    encoder.checkpoint.model.base_model.save_pretrained(tmp_path)
    encoder.checkpoint.tokenizer.save_pretrained(tmp_path)
    headless = Encoder(load_checkpoint(str(tmp_path)))
    for name, options in [("saliency", {}), ("perturbed_masking", {"metric": "probability"})]:
        with pytest.raises(ProbeError, match="no trained language-model head"):
            matrix(headless, name, **options)
    assert np.allclose(matrix(headless, "perturbed_masking"), matrix(encoder, "perturbed_masking"))
    assert headless.checkpoint.fingerprint == load_checkpoint(str(tmp_path)).fingerprint


def test_a_folder_without_its_tokenizer_is_refused(encoder, tmp_path):
    encoder.checkpoint.model.save_pretrained(tmp_path)
    with pytest.raises(ProbeError, match="tokenizer"):
        load_checkpoint(str(tmp_path))


def test_a_models_own_code_never_runs(tiny_folder, tmp_path):
    folder, marker = shutil.copytree(tiny_folder, tmp_path / "model"), tmp_path / "ran"
    (folder / "custom.py").write_text(f"open({str(marker)!r}, 'w')")
    config = {"model_type": "custom", "auto_map": {"AutoConfig": "custom.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(ProbeError, match="custom code"):
        load_checkpoint(str(folder))
    assert not marker.exists()


def test_random_weights_are_seeded(encoder, tiny_folder):
    prints = [load_checkpoint(tiny_folder, random_seed=seed).fingerprint for seed in (0, 0, 1)]
    assert prints[0] == prints[1]
    assert len({*prints, encoder.checkpoint.fingerprint}) == 3


def test_a_loaded_model_is_randomised_as_a_named_one_is(encoder, tiny_folder):
    named = load_checkpoint(tiny_folder, random_seed=3)
    assert encoder.checkpoint.randomised(3).fingerprint == named.fingerprint


@pytest.mark.parametrize("prefix", ["bert.", ""])
def test_a_checkpoint_whose_encoder_weights_would_go_unused_is_refused(tmp_path, prefix):
    file = Path(save_toy("bert", tmp_path), "model.safetensors")
    weights = {re.sub(r"^bert\.", prefix, key): value for key, value in load_file(file).items()}
    extra = {f"{prefix}encoder.layer.0.attention.self.distance_embedding.weight": torch.ones(9, 8)}
    save_file(weights | extra, file, {"format": "pt"})
    with pytest.raises(ProbeError, match="leaves unused, such as .*distance_embedding"):
        load_checkpoint(str(tmp_path))


def test_a_download_may_show_its_progress_but_loading_is_silent(tiny_folder, monkeypatch, capfd):
    hidden, load = [], transformers.AutoTokenizer.from_pretrained

    def watched(*given, **options):
        hidden.append(are_progress_bars_disabled())
        return load(*given, **options)

    monkeypatch.setattr(transformers.AutoTokenizer, "from_pretrained", watched)
    capfd.readouterr()
    load_checkpoint(tiny_folder)
    assert (hidden, capfd.readouterr().err) == ([False], "")
