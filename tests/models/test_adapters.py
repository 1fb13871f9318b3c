import shutil
import sys

import pytest
import torch
from helpers import assert_close, matrix
from plain import Plain, PlainCausal
from safetensors.torch import load_file, save_file
from toys import CAUSAL, SENTENCES, save_toy

from spacy_probe import ProbeError
from spacy_probe.compute.cache import Cache
from spacy_probe.compute.opening import open_encoder
from spacy_probe.models import Encoder, Family, load_checkpoint

peft = pytest.importorskip("peft")
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:peft")


def adapted(kind, folder, modules, headless=False):
    """The oracle runs the adapter unmerged."""
    plain = (PlainCausal if kind in CAUSAL else Plain)(save_toy(kind, folder / "base"))
    config = peft.LoraConfig(r=2, target_modules=modules, init_lora_weights=False)
    model = peft.get_peft_model(plain.model.base_model if headless else plain.model, config)
    model.eval().save_pretrained(folder / "adapter", save_embedding_layers=False)
    return plain


@pytest.mark.parametrize(
    ("kind", "modules", "headless", "together"),
    [
        ("bert", ["query", "value"], False, True),
        ("bert", ["query", "value"], True, False),
        ("gpt2", ["c_attn"], False, False),
    ],
)
def test_an_adapter_is_part_of_the_model(tmp_path, kind, modules, headless, together):
    plain = adapted(kind, tmp_path, modules, headless)
    if together:
        shutil.copytree(tmp_path / "base", tmp_path / "adapter", dirs_exist_ok=True)
    encoder = Encoder(load_checkpoint(str(tmp_path / "adapter")))
    assert isinstance(encoder.network, Family)
    assert_close(matrix(encoder, "saliency", SENTENCES[0]), plain.matrix("saliency", SENTENCES[0]))
    assert not load_checkpoint(str(tmp_path / "base")).resembles(encoder.checkpoint.signature)


def test_the_cache_sees_that_an_adapters_base_has_changed(tmp_path):
    adapted("bert", tmp_path, ["query"])
    source, cache = {"name": str(tmp_path / "adapter")}, Cache(tmp_path / "cache")
    before = open_encoder(source, cache=cache).checkpoint.fingerprint
    save_toy("bert", tmp_path / "base", intermediate_size=8)
    assert open_encoder(source, cache=cache).checkpoint.fingerprint != before


def test_an_adapter_that_would_run_as_another_is_refused(tmp_path, monkeypatch):
    adapted("bert", tmp_path, ["query"])
    file = tmp_path / "adapter" / "adapter_model.safetensors"
    weights = {key: value.clone() for key, value in load_file(file).items()}
    first = min(weights)
    for changed, cause in [
        ({key: weights[key] for key in weights.keys() - {first}}, "lacks weights"),
        (weights | {first.replace(".0.", ".9."): torch.ones(2, 32)}, "has no place for"),
    ]:
        save_file(changed, file)
        with pytest.raises(ProbeError, match=cause):
            load_checkpoint(str(file.parent))
    adapted("gpt2", tmp_path / "tied", ["wte"])
    with pytest.raises(ProbeError, match="tied weights"):
        load_checkpoint(str(tmp_path / "tied" / "adapter"))
    monkeypatch.setitem(sys.modules, "peft", None)
    with pytest.raises(ProbeError, match="`peft` extra"):
        load_checkpoint(str(file.parent))
