"""Loading a Hugging Face model by name or from a folder. It runs no remote code and no pickle."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from sentiquant.errors import InputError, require


def quiet_transformers() -> ModuleType:
    transformers = require("transformers", "encoders")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def model_class(*, classifier: bool) -> Any:
    transformers = quiet_transformers()
    return transformers.AutoModelForSequenceClassification if classifier else transformers.AutoModel


def load_tokenizer(name: str) -> tuple[Any, int]:
    """A `tokenizers.Tokenizer` that neither pads nor cuts, and the most tokens the model takes."""
    transformers = quiet_transformers()
    with _explained(name):
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        wrapper = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    tokenizer = wrapper.backend_tokenizer
    if tokenizer.get_vocab_size() <= len(wrapper.all_special_ids):
        raise InputError(f"The encoder {name!r} has no tokeniser. Save its tokenizer.json with it.")
    tokenizer.no_padding()
    tokenizer.no_truncation()
    # RoBERTa and its kind keep two positions for padding.
    positions = getattr(config, "max_position_embeddings", 512) - 2
    return tokenizer, min(wrapper.model_max_length, positions)


def load_model(name: str, *, classifier: bool = False, **options: Any) -> tuple[Any, set[str]]:
    """The model, and the names of the weights that it had to make up."""
    loader = model_class(classifier=classifier)
    with _explained(name):
        model, loading = loader.from_pretrained(
            name,
            use_safetensors=True,
            trust_remote_code=False,
            dtype="float32",
            output_loading_info=True,
            **options,
        )
    return model, set(loading["missing_keys"])


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub's client, safetensors and each model raise their own kinds
        raise InputError(
            f"The encoder {name!r} could not be loaded: {str(error).strip().splitlines()[0][:300]} "
            "Check its name and the network. Without a network, download it elsewhere with "
            "`hf download NAME --local-dir data/encoder`, and give that folder as its name."
        ) from error
