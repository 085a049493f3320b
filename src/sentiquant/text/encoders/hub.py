"""Loading a Hugging Face model. It runs no remote code, and reads no pickle unless allowed to."""

from pickle import UnpicklingError
from types import ModuleType
from typing import Any, NamedTuple

from sentiquant.errors import InputError, require
from sentiquant.text.encoders.origin import Origin, explained

_USUAL_POSITIONS = 512


class LoadedTokenizer(NamedTuple):
    tokenizer: Any
    most_tokens: int  # the longest input that the model takes


class LoadedModel(NamedTuple):
    module: Any
    untrained: set[str]  # the names of the weights that its files lack: a head's or a pooler's


def quiet_transformers() -> ModuleType:
    transformers = require("transformers", "encoders")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def model_class(*, classifier: bool) -> Any:
    transformers = quiet_transformers()
    return transformers.AutoModelForSequenceClassification if classifier else transformers.AutoModel


def load_own_tokenizer(name: str) -> LoadedTokenizer:
    """The tokeniser, as an object of the transformers library."""
    transformers, origin = quiet_transformers(), Origin.of(name)
    with explained(name):
        folder = origin.with_tokenizer()
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise InputError(f"The encoder {name!r} has no tokeniser. Save its tokenizer.json with it.")
    positions = getattr(_config(origin), "max_position_embeddings", 0)
    if not positions or positions < 0:  # XLNet and T5 have no limit
        positions = _USUAL_POSITIONS
    # RoBERTa and its kind keep two positions for padding.
    return LoadedTokenizer(tokenizer, min(tokenizer.model_max_length, positions - 2))


def load_tokenizer(name: str) -> LoadedTokenizer:
    """A `tokenizers.Tokenizer`, which can be saved with a model. It neither pads nor cuts."""
    own, most_tokens = load_own_tokenizer(name)
    if not hasattr(own, "backend_tokenizer"):
        raise InputError(
            f"The encoder {name!r} has a tokeniser written in Python ({type(own).__name__}), which "
            "a saved model can't hold. Train one that has a tokenizer.json, such as "
            "FacebookAI/roberta-base. If this one is a classifier already, `--model hf:NAME` "
            "runs it as it is."
        )
    tokenizer = own.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return LoadedTokenizer(tokenizer, most_tokens)


def load_model(
    name: str, *, classifier: bool = False, allow_pickle: bool = False, **options: Any
) -> LoadedModel:
    """A pretrained encoder or, with `classifier`, a trained classifier."""
    origin = Origin.of(name)
    loaded = _load(origin, _config(origin), classifier, allow_pickle, **options)
    if classifier and loaded.untrained:
        raise InputError(
            f"{name!r} is no trained classifier: it lacks {min(loaded.untrained)}. Name a "
            "sentiment classifier, or train on it with the model `embedding` or `encoder`."
        )
    return loaded


def load_with_new_head(name: str, outputs: int, *, allow_pickle: bool = False) -> Any:
    """An encoder with a new output layer, which replaces any that it had."""
    origin = Origin.of(name)
    config = _config(origin)
    config.id2label = {output: f"LABEL_{output}" for output in range(outputs)}
    config.label2id = {label: output for output, label in config.id2label.items()}
    config.problem_type = None
    module, untrained = _load(origin, config, True, allow_pickle, ignore_mismatched_sizes=True)
    head = {key for key in module.state_dict() if not key.startswith(_body_prefix(module))}
    if head - untrained:
        new = model_class(classifier=True).from_config(config, dtype=module.dtype).state_dict()
        module.load_state_dict({key: new[key] for key in head}, strict=False)
    return module


def _config(origin: Origin) -> Any:
    transformers = quiet_transformers()
    with explained(origin.name):
        config = transformers.AutoConfig.from_pretrained(origin.folder, trust_remote_code=False)
    vars(config).pop("transformers_weights", None)  # it could name a pickle
    return config


def _load(
    origin: Origin, config: Any, classifier: bool, allow_pickle: bool, **options: Any
) -> LoadedModel:
    weights = origin.weights(allow_pickle=allow_pickle)
    with explained(origin.name):
        try:
            module, loading = model_class(classifier=classifier).from_pretrained(
                weights.parent,
                config=config,
                use_safetensors=".safetensors" in weights.name,
                weights_only=True,
                trust_remote_code=False,
                dtype="float32",
                output_loading_info=True,
                **options,
            )
        except UnpicklingError as error:
            raise InputError(
                f"The encoder {origin.name!r} has a pickle that is damaged or holds more than "
                "tensors, so it was not loaded. Ask its publisher for safetensors weights."
            ) from error
    untrained = {*loading["missing_keys"], *(key for key, *_ in loading["mismatched_keys"])}
    body = {
        key for key in untrained if key.startswith(_body_prefix(module)) and "pooler" not in key
    }
    if body:
        raise InputError(
            f"The weights of {origin.name!r} don't match its config.json: {len(body):,} are "
            f"missing or of another size, such as {min(body)}. Save it again with "
            "`save_pretrained`, from the model itself and not from a wrapper around it."
        )
    return LoadedModel(module, untrained)


def _body_prefix(module: Any) -> str:
    """The prefix that the names of all weights share, except the output layer's."""
    return "" if module.base_model is module else f"{module.base_model_prefix}."
