import numpy as np
import pytest
import torch
import torch.nn.functional as F
from helpers import WORDS, assert_close
from toys import SENTENCES, states_of

from spacy_probe.models import Encoder
from spacy_probe.models.int8 import Int8Product, watching
from spacy_probe.models.precision import can_run

pytestmark = pytest.mark.skipif(not can_run("int8", torch.device("cpu")), reason="no AVX2")


def error(ours, expected):
    return np.linalg.norm(ours - expected, axis=-1) / np.linalg.norm(expected, axis=-1)


def test_outlying_dimensions_and_tokens_of_any_size_survive():
    torch.manual_seed(0)
    weight, bias, x = torch.randn(48, 256), torch.randn(48), torch.randn(300, 256)
    x[:, :3] = 500 + 300 * x[:, :3]
    weight[:, :3] /= 500
    product = Int8Product(weight, bias)
    with watching():
        product(x[:200])
    x = x[200:] * torch.logspace(0, 3, 100)[:, None]
    errors = error(product(x).numpy(), F.linear(x, weight, bias).numpy())
    assert errors.min() > 1e-4 and errors.max() < 0.03


def test_the_largest_whole_numbers_do_not_overflow():
    product, x = Int8Product(torch.ones(4, 256), None), torch.ones(2, 256)
    with watching():
        product(torch.randn(64, 256, generator=torch.Generator().manual_seed(0)) / 1000)
    x[:, ::16] = 0
    assert_close(product(x).numpy(), np.full((2, 4), 240.0), 0.02)


def test_states_are_near_float32s_and_do_not_depend_on_the_batch(encoder):
    def states(encoder, *others):
        return states_of(encoder, (2,), [WORDS, *others])[0]

    reduced = Encoder(encoder.checkpoint, "int8")
    alone, exact = states(reduced), states(encoder)
    assert 1e-4 < error(alone, exact).max() < 0.05
    together = states(Encoder(encoder.checkpoint, "int8"), *SENTENCES)
    assert error(together, alone).max() < 0.2 * error(alone, exact).max()


def test_on_a_gpu_it_says_so_and_runs_float32(encoder):
    with pytest.warns(UserWarning, match="no int8 instructions"):
        assert Encoder(encoder.checkpoint, "int8", "cuda").precision == "float32"
