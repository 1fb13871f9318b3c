"""Peak memory of saliency on a Llama of a billion random weights in bfloat16. Takes 2.5 GB of disk.

python benchmarks/large_model.py
"""

import tempfile
from pathlib import Path
from typing import Any

import torch
import transformers
from harness import isolated, peak_gigabytes

from spacy_probe import registry
from spacy_probe.compute.measuring import measure
from spacy_probe.compute.opening import open_encoder
from spacy_probe.models.precision import has_bfloat16

TOKENIZER = "HuggingFaceTB/SmolLM2-135M"
LLAMA_1B = {
    "hidden_size": 2048,
    "intermediate_size": 8192,
    "num_hidden_layers": 16,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "vocab_size": 128256,
    "tie_word_embeddings": True,
}
WORDS = 32  # whose passes fill the default token budget


def save(folder: str) -> None:
    config = transformers.LlamaConfig(**LLAMA_1B)
    model = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
    model.save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(TOKENIZER).save_pretrained(folder)


def emulated_linear(x: Any, weight: Any, bias: None) -> Any:
    """torch's own emulation would take hours. This widens one weight at a time."""
    return (x.float() @ weight.float().T).to(x.dtype)


def probe(folder: str) -> list[float]:
    """Peak GB at the start, after a tiny batch, and after a full one."""
    peaks = [peak_gigabytes()]
    if not has_bfloat16(torch.device("cpu")):
        setattr(torch.nn.functional, "linear", emulated_linear)  # noqa: B010
    encoder = open_encoder({"name": folder}, "bfloat16", remote=True)  # which keeps the precision
    assert encoder.checkpoint.fingerprint  # it reads every weight
    for words in (2, WORDS - 1):
        measure(encoder, [registry.methods.build("saliency")], [["the"] * words])
        peaks.append(peak_gigabytes())
    return peaks


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        isolated(save, folder)
        weights = sum(file.stat().st_size for file in Path(folder).glob("*.safetensors")) / 1e9
        start, tiny, full = isolated(probe, folder)
    print(f"Weights: {weights:.2f} GB. Libraries: {start:.2f} GB.")
    for name, peak in (("two words", tiny), ("a full batch", full)):
        print(f"Peak with {name}: {peak:.2f} GB, or {peak / weights:.2f} times the weights.")


if __name__ == "__main__":
    main()
