"""The oracle is a forward hook on stock transformers, given the changes that steering chose."""

import json
import math
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
import transformers as hf
from grammar import sentences, write_treebank
from toys import save_toy

import spacy_probe as sp
from spacy_probe.compute.jobs import run_job
from spacy_probe.fitting import recipe
from spacy_probe.methods import pushing, steering
from spacy_probe.studies.stimuli import layers

BLOCKS = {
    "gpt2": "h",
    "opt": "decoder.layers",
    "roberta": "encoder.layer",
    "mpnet": "encoder.layer",
}
ROWS = [
    ("a", "She saw owls swims by it", "owls", "saw", "She", "swims", ","),
    ("b", "She saw owls swims by it", "owls", "saw", "root", "swims", "flew"),
    ("a", "The grey heron flew off", "grey", "flew", "The", "flew", "flies"),
]
TABLE = pd.DataFrame(
    ROWS, columns=["set", "sentence", "target", "expected", "distractor", "critical", "foil"]
)


@pytest.fixture(scope="module", autouse=True)
def short_fits():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("SELF_TRAINING", "SUPERVISED"):
            schedule = replace(getattr(recipe, name), rounds=1, epochs=1, least_steps=20)
            patch.setattr(recipe, name, schedule)
        yield


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    return write_treebank(tmp_path_factory.mktemp("trees") / "en_grammar.conllu", 60)


def hooked_log_probability(folder, kind, words, critical, layer, changes):
    """Of `words[critical]`, in bits, with `changes[word]` added to each of that word's pieces."""
    tokenizer, is_causal = hf.AutoTokenizer.from_pretrained(folder), kind in ("gpt2", "opt")
    auto = hf.AutoModelForCausalLM if is_causal else hf.AutoModelForMaskedLM
    model, ids, owners = auto.from_pretrained(folder).requires_grad_(False), [0], [None]
    for at, word in enumerate(words):
        pieces = tokenizer(" " * (at > 0 and word != ",") + word, add_special_tokens=False)
        ids, owners = ids + pieces["input_ids"], owners + [at] * len(pieces["input_ids"])

    def add(module, inputs, output):
        states = output[0] if isinstance(output, tuple) else output
        for position, word in enumerate(owners[: states.shape[1]]):
            if word is not None and word < len(changes):
                states[0, position] += torch.tensor(changes[word])

    model.base_model.get_submodule(BLOCKS[kind])[layer - 1].register_forward_hook(add)
    places, total = [at for at, word in enumerate(owners) if word == critical], 0
    for at in places:
        masked = [3 if i in places and i >= at else piece for i, piece in enumerate(ids)] + [2]
        logits = model(torch.tensor([ids[:at] if is_causal else masked])).logits[0]
        total += logits[-1 if is_causal else at].log_softmax(-1)[ids[at]]
    if is_causal:  # and the word ends
        ends = [n for piece, n in tokenizer.get_vocab().items() if piece[0] == "Ġ"] + [2]
        total += model(torch.tensor([ids[: at + 1]])).logits[0, -1].softmax(-1)[ends].sum().log()
    return total.item() / math.log(2)


@pytest.mark.parametrize("kind", BLOCKS)  # causal and masked, each tuned and stock
def test_a_steered_run_equals_a_plain_hook(kind, trees, tmp_path, monkeypatch):
    folder, chosen = save_toy(kind, tmp_path), {}

    def spy(probe, states, arcs, size, seeds):
        found = pushing.push(probe, states, arcs, size, seeds)
        for arc, seed, own in zip(arcs, seeds, found, strict=True):
            chosen[seed[1], arc.target, arc.distractor] = own
        return found

    monkeypatch.setattr(steering, "push", spy)
    results = sp.steer(TABLE, train=trees, gold=True, model=folder, layers=[1, 2], cache=False)
    assert len(results.items) == 3 * 2 * 3 and results.items["effect"].abs().max() > 0.01
    for row in results.items.query("layer == 1 or kind == 'steered'").itertuples():
        words, critical = row.sentence.split(), row.critical_id - 1
        foiled = [*words[:critical], row.foil, *words[critical + 1 :]]
        pushed = chosen[row.layer, row.target_id - 1, (row.distractor_id or row.target_id) - 1]
        changes = pushed.changes[steering.STATES.index(row.kind)]
        assert kind in ("roberta", "mpnet") or len(changes) == critical

        def odds(changes, row=row, both=(words, foiled), at=critical):
            logs = [hooked_log_probability(folder, kind, w, at, row.layer, changes) for w in both]
            return logs[0] - logs[1]

        assert row.log_odds == pytest.approx(odds(changes), abs=2e-4)
        if row.kind == "steered" and row.layer == 1:
            assert row.effect == pytest.approx(row.log_odds - odds([]), abs=2e-4)


@pytest.fixture(scope="module")
def probe(trees, tiny_folder):
    return sp.fit_by_layer(trees, [1], model=tiny_folder, gold=True, controls=False)[1].weights


@pytest.mark.parametrize("seed", range(5))
def test_a_push_changes_the_reading_and_its_controls_are_as_large(probe, seed):
    states = torch.randn(6, 128, generator=torch.Generator().manual_seed(seed))
    before = probe.log_probabilities(states)[2]
    arc = pushing.Arc(2, int(before.argmax()), int(before.argsort()[-3]))
    changes, heads, size = pushing.push(probe, [states.numpy()], [arc], 0.2, [[seed]])[0]
    longer = [torch.randn(9, 128).numpy(), states.numpy()]
    beside = pushing.push(probe, longer, [pushing.Arc(0, None, 8), arc], 0.2, [[9], [seed]])[1]
    np.testing.assert_allclose(beside.changes, changes, atol=1e-4)
    np.testing.assert_allclose(heads[0], before, atol=1e-4)
    _, steered, opposite, random = torch.tensor(changes)
    assert probe.log_probabilities(states + steered)[2].argmax() == arc.distractor
    assert torch.equal(opposite, -steered) and 0.19 < size <= 1
    assert steered.any(dim=1).nonzero().flatten().tolist() == sorted(set(arc))
    ours, theirs = ((each / probe.scaling[1]).norm(dim=1) for each in (steered, random))
    torch.testing.assert_close(ours, theirs)
    assert abs(torch.cosine_similarity(steered.flatten(), random.flatten(), dim=0)) < 0.3


def test_no_push_leaves_every_value_as_it_was(trees, tmp_path):
    folder = save_toy("gpt2", tmp_path)
    items = sp.steer(TABLE, train=trees, gold=True, model=folder, size=0).items
    assert items["layer"].unique().tolist() == [1, 2, 3]
    assert items["effect"].abs().max() < 1e-5 and not items["reading_changed"].any()
    assert items.groupby("foil")["log_odds"].std().max() < 1e-5


def test_jobs_travel_to_workers_and_their_results_are_cached(trees, tmp_path):
    sent = []

    def elsewhere(encoder, jobs):
        worker = pickle.loads(pickle.dumps(encoder.recipe()))()
        for job in jobs:
            sent.append(type(job.passes[0]))
            yield job, run_job(worker, pickle.loads(pickle.dumps(job)))

    options = {"train": trees, "gold": True, "model": save_toy("gpt2", tmp_path), "layers": [1]}
    here = sp.steer(TABLE, cache=False, **options).items
    runner = sp.Runner(tmp_path / "cache", executor=elsewhere)
    for _ in range(2):
        pd.testing.assert_frame_equal(sp.steer(TABLE, runner=runner, **options).items, here)
    assert sent.count(steering.Steering) == 1
    assert not sp.steer(TABLE, runner=runner, size=0.5, **options).items.equals(here)


def test_the_command_reports_tests_accuracy_and_supervision(trees, tiny_folder, tmp_path, cli):
    roles = ["--column", "target=distractor", "--column", "distractor=target"]
    options = ["--train", trees, "--gold", "--model", tiny_folder, "--layer", 1, "-o", tmp_path]
    shown = cli("steer", "agreement", *roles, *options).stdout
    results = sp.load_stimuli(tmp_path)
    assert results.items.loc[0, ["target_word", "distractor_word"]].tolist() == ["jar", "peels"]
    record = json.loads((tmp_path / "steer.json").read_text())
    assert record["supervision"]["level"] == "fitted"
    for text in (shown, *((tmp_path / n).read_text() for n in ("figure.svg", "table.md"))):
        assert "Supervision: fitted" in text
    assert "Tucker" in (tmp_path / "references.bib").read_text()

    effects = results.items.pivot(index=["condition", "item"], columns="kind", values="effect")
    test = results.tests.set_index(["condition", "against"]).loc["matching attractor", "random"]
    own = effects.loc["matching attractor"]
    assert test["difference"] == pytest.approx((own["steered"] - own["random"]).mean())
    assert test["p_value"] <= test["p_holm"] and len(results.tests) == 4

    held_out = sentences(60)[9::10]
    to_next = [head == at + 1 for s in held_out for at, head in enumerate(s.heads, start=1)]
    accuracy = results.probes.set_index("system")["accuracy"]
    assert accuracy["next word"] == pytest.approx(np.mean(to_next))
    fitted, _ = layers.Training.read(trees, "en", True, 10_000, 0).fit(
        sp.Probe.of(model=tiny_folder), [1]
    )
    assert not fitted[1].has_seen([s.words for s in held_out]).any()
    impacts = fitted[1].measure([s.written for s in held_out])
    likeliest = [(one.matrix + np.diag(one.start)).argmax(axis=1) + 1 for one in impacts]
    gold = [np.where(s.heads, s.heads, np.arange(len(s.words)) + 1) for s in held_out]
    hits = np.concatenate(likeliest) == np.concatenate(gold)
    assert accuracy["probe"] == pytest.approx(hits.mean(), abs=0.02)


def test_raw_text_gives_self_trained_probes_of_unknown_accuracy(tiny_folder, tmp_path):
    (text := tmp_path / "text.txt").write_text("\n".join(s.text for s in sentences(130)))
    results = sp.steer(TABLE, train=text, model=tiny_folder, layers=[1], lang="en", by="set")
    assert results.supervision.level == "tuned" and results.probes.empty
    assert "accuracy is unknown" in repr(results) and "steered push" in results._repr_html_()


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"distractor": "by"}, "row 1: .* sees only the words before .* distractor 'by'"),
        ({"critical": "saw"}, "row 1: .* target 'owls' is not among them"),
        ({"foil": "swims"}, "row 1: the foil must be another word"),
        ({"foil": ""}, "row 1: there is nothing under 'foil'"),
    ],
)
def test_an_item_that_cannot_be_steered_is_refused(change, fault, trees, tmp_path):
    with pytest.raises(sp.ProbeError, match=fault):
        sp.steer(TABLE[:1].assign(**change), train=trees, model=save_toy("gpt2", tmp_path))
