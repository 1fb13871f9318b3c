"""Small random models of real architectures. They need no hub, so they also serve on a GPU."""

from dataclasses import dataclass

import torch
import transformers as hf
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers

from spacy_probe.compute.runner import Runner
from spacy_probe.methods import Passes
from spacy_probe.methods.states import word_states

TEXT = "The heron can not swim . She saw a small grey owl by the old mill , and it flew off"
SENTENCES = [
    sentence.split()
    for sentence in ("The grey heron swims , oddly .", "She saw owls", "A mill stood by it")
]
_SIZES = {"hidden_size": 32, "num_attention_heads": 4, "num_hidden_layers": 3}
_OPTIONS = {
    "distilbert": {"hidden_dim": 24},
    "modernbert": {"local_attention": 6, "cls_token_id": 0, "sep_token_id": 2},
    "llama": {"num_key_value_heads": 2},
    "qwen2": {"num_key_value_heads": 2},
    "gemma2": {"num_key_value_heads": 2, "head_dim": 8, "final_logit_softcapping": 2.0},
    "opt": {"ffn_dim": 24, "word_embed_proj_dim": 32},
    "t5": {"d_kv": 8, "d_ff": 24},
    "longformer": {"attention_window": 8},
    "lfm2": {"num_key_value_heads": 2, "layer_types": ["conv", "full_attention", "conv"]},
    "luke": {"entity_vocab_size": 4},
}
CAUSAL = ("gpt2", "gpt_neox", "llama", "qwen2", "gemma2", "opt", "bloom", "mamba", "rwkv", "lfm2")


def toy_tokenizer(causal):
    """Byte-level, with so few merges that many words have several pieces."""
    backend = Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    specials = ["<s>", "<pad>", "</s>", "<mask>", "<extra_id_0>"]
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        special_tokens=specials, initial_alphabet=alphabet, show_progress=False
    )
    backend.train_from_iterator([TEXT], trainer)
    if not causal:
        backend.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), False, False)
    names = dict(zip(("bos_token", "pad_token", "eos_token", "mask_token"), specials, strict=False))
    return hf.PreTrainedTokenizerFast(tokenizer_object=backend, **names)


def toy_model(kind, vocab_size, **options):
    ids = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2, "vocab_size": vocab_size}
    settings = _SIZES | ids | {"intermediate_size": 24} | _OPTIONS.get(kind, {}) | options
    auto = hf.AutoModelForCausalLM if kind in CAUSAL else hf.AutoModelForMaskedLM
    torch.manual_seed(0)
    model = (hf.AutoModelForTextEncoding if kind == "t5" else auto).from_config(
        hf.AutoConfig.for_model(kind, **settings)
    )
    for weight in model.parameters():  # biases and norms too, so that none goes untested
        weight.data += 0.2 * torch.randn_like(weight)
    return model.eval()


def save_toy(kind, folder, **options):
    tokenizer = toy_tokenizer(kind in CAUSAL)
    tokenizer.save_pretrained(folder)
    toy_model(kind, len(tokenizer), **options).save_pretrained(folder)
    return str(folder)


@dataclass(frozen=True)
class States(Passes):
    """Yields "states": (words, layers, hidden)."""

    layers: tuple
    per_word = ("states",)

    def run(self, encoder, stack):
        return [{"states": states} for states in word_states(encoder, stack, self.layers)]


def states_of(encoder, layers, sentences):
    passes = States(layers)
    found = Runner(False, verbose=False).run(encoder, [passes], sentences)
    return [measured[passes]["states"] for measured in found]
