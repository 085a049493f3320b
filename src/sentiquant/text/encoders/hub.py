"""Loading a Hugging Face model by name or from a folder. It runs no remote code and no pickle.

A name may end in `@` and a commit, tag or branch.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from sentiquant.errors import InputError, require


class LoadedTokenizer(NamedTuple):
    tokenizer: Any  # a `tokenizers.Tokenizer` that neither pads nor cuts
    most_tokens: int  # that the model takes


class LoadedModel(NamedTuple):
    module: Any
    made_up: set[str]  # the names of the weights that its files lack


class _Source(NamedTuple):
    location: str  # a repository on the Hub, or a folder
    commit: str | None


def quiet_transformers() -> ModuleType:
    transformers = require("transformers", "encoders")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def model_class(*, classifier: bool) -> Any:
    transformers = quiet_transformers()
    return transformers.AutoModelForSequenceClassification if classifier else transformers.AutoModel


def pinned(name: str) -> str | None:
    """`ORG/NAME@COMMIT`, which gives the same files for ever. A folder has no such name."""
    source = _source(name)
    return f"{source.location}@{source.commit}" if source.commit else None


def load_tokenizer(name: str) -> LoadedTokenizer:
    transformers, source = quiet_transformers(), _source(name)
    options = {"revision": source.commit, "trust_remote_code": False}
    with _explained(name):
        config = transformers.AutoConfig.from_pretrained(source.location, **options)
        wrapper = transformers.AutoTokenizer.from_pretrained(source.location, **options)
    tokenizer = wrapper.backend_tokenizer
    if tokenizer.get_vocab_size() <= len(wrapper.all_special_ids):
        raise InputError(f"The encoder {name!r} has no tokeniser. Save its tokenizer.json with it.")
    tokenizer.no_padding()
    tokenizer.no_truncation()
    # RoBERTa and its kind keep two positions for padding.
    positions = getattr(config, "max_position_embeddings", 512) - 2
    return LoadedTokenizer(tokenizer, min(wrapper.model_max_length, positions))


def load_model(name: str, *, classifier: bool = False, **options: Any) -> LoadedModel:
    loader, source = model_class(classifier=classifier), _source(name)
    with _explained(name):
        module, loading = loader.from_pretrained(
            source.location,
            revision=source.commit,
            use_safetensors=True,
            trust_remote_code=False,
            dtype="float32",
            output_loading_info=True,
            **options,
        )
    return LoadedModel(module, set(loading["missing_keys"]))


def _source(name: str) -> _Source:
    if Path(name).is_dir():
        return _Source(name, commit=None)
    repository, _, revision = name.partition("@")
    quiet_transformers()  # a missing extra is no fault of the name
    with _explained(name):
        return _Source(repository, _commit(repository, revision or None))


@cache
def _commit(repository: str, revision: str | None) -> str:
    """Asked once a process, so that the commit on record is the one that every fit loads."""
    from huggingface_hub import hf_hub_download

    # The client keeps each commit's files in a folder of its name, and so answers offline too.
    return Path(hf_hub_download(repository, "config.json", revision=revision)).parent.name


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
