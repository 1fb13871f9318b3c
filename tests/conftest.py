import pytest
import spacy
import torch
import transformers
from helpers import SAMPLE, TINY
from hypothesis import settings
from spacy.cli import app
from typer.testing import CliRunner

import spacy_probe
import spacy_probe.cli
from spacy_probe.models import Encoder, load_checkpoint

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPACY_PROBE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def encoder():
    return Encoder(load_checkpoint(TINY))


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory, encoder):
    folder = tmp_path_factory.mktemp("tiny")
    encoder.checkpoint.model.save_pretrained(folder)
    encoder.checkpoint.tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def plain(tiny_folder):
    from plain import Plain

    return Plain(tiny_folder)


@pytest.fixture(scope="session")
def shrunk(tmp_path_factory):
    """The folder of a small random model with a real model's architecture and tokenizer."""
    folders = {}

    def make(name):
        if name not in folders:
            config = transformers.AutoConfig.from_pretrained(name)
            sizes = {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 3}
            config.update(sizes | {"intermediate_size": 24, "hidden_dim": 24})
            if getattr(config, "layer_types", None):
                config.layer_types = config.layer_types[:3]
            torch.manual_seed(0)
            model = transformers.AutoModelForMaskedLM.from_config(config)
            for weight in model.parameters():  # biases and norms too, so that none goes untested
                weight.data += 0.2 * torch.randn_like(weight)
            folders[name] = str(tmp_path_factory.mktemp("shrunk"))
            model.save_pretrained(folders[name])
            transformers.AutoTokenizer.from_pretrained(name).save_pretrained(folders[name])
        return folders[name]

    return make


@pytest.fixture(scope="session")
def make_nlp(tiny_folder):
    def make(lang="en", **config):
        nlp = spacy.blank(lang)
        nlp.add_pipe("saliency_parser", config={"model": {"name": tiny_folder}, **config})
        return nlp

    return make


@pytest.fixture(scope="session")
def nlp(make_nlp):
    return make_nlp()


@pytest.fixture(scope="session")
def run(tiny_folder):
    return spacy_probe.evaluate(SAMPLE, model=tiny_folder)


@pytest.fixture(scope="session")
def saved(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    spacy_probe.save_run(run, folder)
    return folder


@pytest.fixture(scope="session")
def cli():
    """Run `spacy probe ...`, and check its exit code."""

    def invoke(*arguments, code=0, stdin=None):
        command = ["probe", *map(str, arguments)]
        result = CliRunner().invoke(app, command, input=stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return invoke
