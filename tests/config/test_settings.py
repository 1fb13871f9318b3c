import pytest
from helpers import SAMPLE

from spacy_probe import ProbeError, evaluate, registry
from spacy_probe.config.layering import protocols
from spacy_probe.config.settings import load_settings
from spacy_probe.decoders import reads_gold


def test_only_the_wu_protocol_reads_gold():
    oracles = [p for p in [None, *protocols()] if reads_gold(load_settings(protocol=p).decoder)]
    assert oracles == ["wu-2020"]
    assert not any(reads_gold(decoder()) for decoder in registry.decoders.get_all().values())


def test_each_layer_overrides_the_one_before(tmp_path):
    config = tmp_path / "own.cfg"
    config.write_bytes(
        b'\xef\xbb\xbf[probe]\r\n[probe.method]\r\nlayer = 4\r\nmetric = "cosine"\r\n'
    )
    settings = load_settings(
        "zh", protocol="wu-2020", config=config, decoder="mst", overrides={"method.layer": 6}
    )
    assert settings.model == {"name": "google-bert/bert-base-uncased"}
    assert (settings.method.layer, settings.method.metric) == (6, "cosine")
    assert settings.describe()["decoder"] == {"@probe_decoders": "mst"}
    assert settings.scoring["undirected"] == "predicted"


def test_naming_the_protocols_own_part_keeps_its_options():
    settings = load_settings(protocol="best", method="priors", model="m")
    assert settings.method == load_settings(protocol="best").method


def test_a_model_can_be_given_by_name_anywhere(tmp_path):
    (tmp_path / "own.cfg").write_text('[probe]\nmodel = "m"\n')
    assert load_settings(config=tmp_path / "own.cfg").model == {"name": "m"}
    assert load_settings(overrides={"model": "m"}).model == {"name": "m"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[prob]\na = 1", "Did you mean 'probe'"),
        ('[probe]\ndecodr = "mst"', "Did you mean 'decoder'"),
        ('[probe]\n[probe.model]\nnam = "m"', "Did you mean 'name'"),
        ('[scoring]\naverage = "word"', "Did you mean 'words'"),
        ("[probe]\ntoken_budget = 0", "token_budget must be a whole number"),
        ("layer = 1", "is not a valid config"),
        ("", "sets nothing"),
    ],
)
def test_bad_configs(tmp_path, text, message):
    (tmp_path / "own.cfg").write_text(text)
    with pytest.raises(ProbeError, match=message):
        evaluate(SAMPLE, config=tmp_path / "own.cfg")
