"""Where a pretrained model's files are: in a folder, or at one commit on the Hugging Face Hub.

A name may end in `@` and a commit, tag or branch. The Hub is asked only for what its cache lacks,
and transformers is only ever given a folder. Nothing here imports transformers or torch.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

from sentiquant.console import say
from sentiquant.errors import InputError, require
from sentiquant.storage import checksum, digest, read_json

_CONFIG = "config.json"
_INDEX = ".index.json"  # lists the files, if the weights are split over several
_SAFE = ("model.safetensors", f"model.safetensors{_INDEX}")
_PICKLED = ("pytorch_model.bin", f"pytorch_model.bin{_INDEX}")
_SMALL_SUFFIXES = (".json", ".txt", ".model", ".codes")
_VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")
_SECONDS_TO_ANSWER = 20


@dataclass(frozen=True)
class Origin:
    name: str  # as the user gave it
    location: str  # a repository, or a folder
    commit: str | None

    @classmethod
    def of(cls, name: str) -> Self:
        if Path(name).expanduser().is_dir():
            return cls(name, str(Path(name).expanduser().resolve()), commit=None)
        repository, _, revision = name.partition("@")
        require("huggingface_hub", "encoders")  # a missing extra is no fault of the name
        with explained(name):
            return cls(name, repository, commit_of(repository, revision or None))

    @property
    def pinned(self) -> str | None:
        """`ORG/NAME@COMMIT`, which gives the same files for ever. A folder has no such name."""
        return f"{self.location}@{self.commit}" if self.commit else None

    @property
    def folder(self) -> Path:
        """The folder on this machine. Of a model on the Hub, it has what has been downloaded."""
        return _snapshot(self.location, self.commit) if self.commit else Path(self.location)

    def identity(self) -> str:
        """A string that changes whenever any of the model's files does."""
        if self.pinned:
            return self.pinned
        # A sentence encoder keeps its last steps in folders such as `1_Pooling`.
        paths = sorted([*self.folder.iterdir(), *self.folder.glob("[0-9]_*/*")])
        own = [path for path in paths if path.suffix in (*_SMALL_SUFFIXES, ".safetensors", ".bin")]
        return digest({path.relative_to(self.folder).as_posix(): checksum(path) for path in own})

    def config(self, file: str = _CONFIG) -> Any:
        with explained(self.name):
            self._download([file])
            return read_json(self.folder / file)

    def has(self, file: str) -> bool:
        with explained(self.name):
            return (self.folder / file).is_file() or file in self._listed

    def with_tokenizer(self) -> Path:
        """The folder, once it has the tokeniser's files.

        They are downloaded before the weights, so a folder that has both lacks none of them.
        """
        folder = self.folder
        has_vocabulary = any(any(folder.glob(pattern)) for pattern in _VOCABULARIES)
        if not (has_vocabulary and any((folder / file).is_file() for file in _SAFE + _PICKLED)):
            with explained(self.name):
                at_the_top = (file for file in self._listed if "/" not in file)
                self._download(file for file in at_the_top if file.endswith(_SMALL_SUFFIXES))
        return folder

    def weights(self, *, allow_pickle: bool, within: str = "") -> Path:
        """The local path of the weights' file or index, which is downloaded if need be.

        On its own, transformers might have a third party convert a pickle, and load the result.
        """
        folder = self.with_tokenizer()
        safe, pickled = ([within + file for file in each] for each in (_SAFE, _PICKLED))
        with explained(self.name):
            if not (first := self._first_of(safe + pickled if allow_pickle else safe)):
                if self._first_of(pickled):
                    raise self._needs_pickle()
                raise FileNotFoundError(f"it has no {safe[0]}.")
            files = [first]
            if first.endswith(_INDEX):
                files = sorted(set(self.config(first)["weight_map"].values()))
            if not allow_pickle and not all(file.endswith(".safetensors") for file in files):
                raise self._needs_pickle()
            self._download(files)
        return folder / first

    def _needs_pickle(self) -> InputError:
        return InputError(
            f"The encoder {self.name!r} has its weights only as a pickle, and a pickle can run "
            "code. If you trust its publisher, pass --allow-pickle, or set `allow_pickle: true` "
            "beside its name in params.yaml. Only tensors are then read (`weights_only`)."
        )

    def _first_of(self, files: list[str]) -> str | None:
        """The first of these files that exists. Local ones come first, which saves a request."""
        here = (file for file in files if (self.folder / file).is_file())
        return next(here, None) or next(filter(self.has, files), None)

    @property
    def _listed(self) -> dict[str, int]:
        return _sizes_on_the_hub(self.location, self.commit) if self.commit else {}

    def _download(self, files: Iterable[str]) -> None:
        if not (absent := [file for file in files if not (self.folder / file).is_file()]):
            return
        if not self.commit:
            raise FileNotFoundError(f"it has no {absent[0]}.")
        from huggingface_hub import hf_hub_download

        _check_the_hub_answers(self.location, self.commit)
        if not absent[0].endswith(_SMALL_SUFFIXES):
            megabytes = sum(self._listed.get(file, 0) for file in absent) / 1e6
            say(f"Downloading {self.location} from the Hugging Face Hub, once: {megabytes:,.0f} MB")
        for file in absent:
            hf_hub_download(self.location, file, revision=self.commit)


@cache
def commit_of(repository: str, revision: str | None) -> str:
    """The revision's commit. It is looked up once, so that every fit loads the recorded one."""
    return _snapshot(repository, revision).name


def _snapshot(repository: str, revision: str | None) -> Path:
    """The cache's folder for this revision, which is named after its commit."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    config = try_to_load_from_cache(repository, _CONFIG, revision=revision)
    if not isinstance(config, str):
        _check_the_hub_answers(repository, revision)
        config = hf_hub_download(repository, _CONFIG, revision=revision)
    return Path(config).parent


def _sizes_on_the_hub(repository: str, commit: str) -> dict[str, int]:
    """Each file's size in bytes. The client caches this list, and offline it may lack it."""
    import huggingface_hub as client

    def cached() -> dict[str, int]:
        files = client.get_cached_repo_tree(repository, revision=commit)
        return {file.path: file.size for file in files}

    with suppress(client.errors.CachedRepoTreeNotFoundError):
        return cached()
    if client.is_offline_mode():
        return {}
    _check_the_hub_answers(repository, commit)
    with client.utils.disable_progress_bars():
        client.snapshot_download(repository, revision=commit, allow_patterns=_CONFIG)
    return cached()


def _check_the_hub_answers(repository: str, revision: str | None) -> None:
    """On a silent network, the client's own requests wait for many minutes, or for ever."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    url = hf_hub_url(repository, _CONFIG, revision=revision)
    get_hf_file_metadata(url, timeout=_SECONDS_TO_ANSWER)


@contextmanager
def explained(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # the hub's client, safetensors and each model raise their own kinds
        raise InputError(f"The encoder {name!r} could not be loaded: {_reason(error)}") from error


def _reason(error: Exception) -> str:
    errors = require("huggingface_hub.errors", "encoders")
    log_in = "run `hf auth login`, or set HF_TOKEN"
    if isinstance(error, errors.GatedRepoError):
        return f"it is gated. Ask for access on its page on the Hub, and then {log_in}."
    if isinstance(error, errors.RepositoryNotFoundError):
        return f"no folder or public model has that name. If it is private, {log_in}."
    first_line = next(iter(str(error).strip().splitlines()), type(error).__name__)[:300]
    return (
        f"{first_line.rstrip('.')}. Check its name, the network and HTTPS_PROXY. Without a "
        "network, download it elsewhere with `hf download NAME --local-dir data/encoder`, and give "
        "that folder as its name."
    )
