"""Adapters such as LoRA, which peft merges into their base model's weights."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from ..errors import ProbeError

ADAPTER_CONFIG = "adapter_config.json"
_TOLERANCES = {torch.float32: 1e-3, torch.bfloat16: 0.1}  # as shares of the largest output


class Adapter:
    """The adapter in a folder or a hub repository."""

    def __init__(self, name: str, revision: str | None) -> None:
        try:
            import peft
        except ImportError:
            raise ProbeError(
                f"{name!r} holds an adapter, which needs peft. Install this package with its"
                " `peft` extra."
            ) from None
        self.name, self.revision = name, revision
        self.config = peft.PeftConfig.from_pretrained(name, revision=revision)
        if self.config.is_prompt_learning:
            raise self._refusal("it adds to the input, not to the weights")

    @classmethod
    def find(cls, name: str, revision: str | None) -> "Adapter | None":
        from transformers.utils import find_adapter_config_file

        return cls(name, revision) if find_adapter_config_file(name, revision=revision) else None

    @contextmanager
    def base(self) -> Iterator[tuple[str, str | None]]:
        """The name and revision of the model without the adapter."""
        folder = Path(self.name).resolve()
        if not (folder / "config.json").is_file():
            if not self.config.base_model_name_or_path:
                raise self._refusal("it names no base model, and its folder holds none")
            yield self.config.base_model_name_or_path, self.config.revision
            return
        # From the folder itself, transformers would load both, and report on the adapter alone.
        with TemporaryDirectory() as bare:
            for file in folder.iterdir():
                if not file.name.startswith("adapter_"):
                    Path(bare, file.name).symlink_to(file)
            yield bare, None

    def has_tokenizer(self) -> bool:
        from transformers.utils import cached_file

        options = {"revision": self.revision, "_raise_exceptions_for_missing_entries": False}
        return cached_file(self.name, "tokenizer_config.json", **options) is not None

    def merge_into(self, model: Any) -> None:
        """In place. The merged model must give what the model with its adapter gave."""
        import peft

        weights = peft.load_peft_weights(self.name, device="cpu", revision=self.revision)
        # An adapter that was trained on the model without its head has shorter names.
        whole = any(f"base_model.model.{model.base_model_prefix}." in key for key in weights)
        adapted = peft.PeftModel(model if whole else model.base_model, self.config).eval()
        with warnings.catch_warnings(action="ignore"):  # about what is checked here
            report: Any = peft.set_peft_model_state_dict(adapted, weights)
            if lacking := [key for key in report.missing_keys if ".default" in key]:
                raise self._refusal(f"it lacks weights, such as {lacking[0]}")
            if unused := [key for key in report.unexpected_keys if _is_needed(key, model)]:
                raise self._refusal(f"the model has no place for {unused[0]}")
            before = _sample_output(model)
            adapted.merge_and_unload()
        error = (_sample_output(model) - before).abs().max()
        if not error <= _TOLERANCES[model.dtype] * before.abs().max():
            raise self._refusal(
                "merging it changes the model's output, as it does with tied weights"
            )

    def _refusal(self, cause: str) -> ProbeError:
        return ProbeError(f"The adapter in {self.name!r} cannot be merged into its model: {cause}.")


def _is_needed(key: str, model: Any) -> bool:
    """A classifier's head and pooler are not, since a language model has neither."""
    parts = {model.base_model_prefix, *dict(model.base_model.named_children())}
    path = key.removeprefix("base_model.model.").split(".")
    return path[0] in parts and "pooler" not in path


@torch.no_grad()
def _sample_output(model: Any) -> torch.Tensor:
    middle = len(model.get_input_embeddings().weight) // 2
    return model(input_ids=middle + torch.arange(8)[None] % middle)[0].float()
