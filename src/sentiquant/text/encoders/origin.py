"""Where a pretrained model's files are: in a folder, or at one commit on the Hugging Face Hub.

A name may end in `@` and a commit, tag or branch. Nothing here imports transformers or torch.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

from sentiquant.console import say
from sentiquant.errors import InputError, require
from sentiquant.storage import checksum, digest, read_json

_INDEX = ".index.json"  # lists the files, if the weights are split over several
_SAFE = ("model.safetensors", f"model.safetensors{_INDEX}")
_PICKLED = ("pytorch_model.bin", f"pytorch_model.bin{_INDEX}")
_MODEL_SUFFIXES = (".safetensors", ".bin", ".json", ".txt", ".model", ".codes")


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

    def identity(self) -> str:
        """A string that changes whenever any of the model's files does."""
        if self.pinned:
            return self.pinned
        paths = sorted(Path(self.location).iterdir())
        return digest({p.name: checksum(p) for p in paths if p.suffix in _MODEL_SUFFIXES})

    def config(self) -> dict[str, Any]:
        with explained(self.name):
            return dict(read_json(self._fetch("config.json")))

    def weights(self, *, allow_pickle: bool) -> Path:
        """The local path of the weights' file or index, which is downloaded if need be.

        On its own, transformers might have a third party convert a pickle, and load the result.
        """
        with explained(self.name):
            usable = _SAFE + _PICKLED if allow_pickle else _SAFE
            if not (first := self._first_of(usable)):
                raise self._no_weights()
            files = [first]
            if first.endswith(_INDEX):
                files = sorted(set(read_json(self._fetch(first))["weight_map"].values()))
            if not allow_pickle and not all(file.endswith(".safetensors") for file in files):
                raise self._needs_pickle()
            self._download(files)
            return self._fetch(first)

    def _no_weights(self) -> Exception:
        if self._first_of(_PICKLED):
            return self._needs_pickle()
        return FileNotFoundError(f"it has no {_SAFE[0]}.")

    def _needs_pickle(self) -> InputError:
        return InputError(
            f"The encoder {self.name!r} has its weights only as a pickle, and a pickle can run "
            "code. If you trust its publisher, pass --allow-pickle, or set `allow_pickle: true` "
            "beside its name in params.yaml. Only tensors are then read (`weights_only`)."
        )

    def _first_of(self, files: tuple[str, ...]) -> str | None:
        """The first of these files that exists. Local ones come first, which saves a request."""
        here = next(filter(self._is_local, files), None)
        return here or next((file for file in files if self._size(file) is not None), None)

    def _download(self, files: list[str]) -> None:
        if absent := [file for file in files if not self._is_local(file)]:
            if not self.commit:
                raise FileNotFoundError(f"it has no {absent[0]}.")
            megabytes = sum(self._size(file) or 0 for file in absent) / 1e6
            say(f"Downloading {self.location} from the Hugging Face Hub, once: {megabytes:,.0f} MB")
        for file in absent:
            self._fetch(file)

    def _is_local(self, file: str) -> bool:
        if not self.commit:
            return Path(self.location, file).is_file()
        from huggingface_hub import try_to_load_from_cache

        return isinstance(try_to_load_from_cache(self.location, file, revision=self.commit), str)

    def _size(self, file: str) -> int | None:
        """The file's size in bytes, or None if the Hub lacks it."""
        if self.commit:
            from huggingface_hub import errors, get_hf_file_metadata, hf_hub_url

            url = hf_hub_url(self.location, file, revision=self.commit)
            with suppress(errors.EntryNotFoundError, errors.OfflineModeIsEnabled):
                return get_hf_file_metadata(url).size or 0
        return None

    def _fetch(self, file: str) -> Path:
        if not self.commit:
            return Path(self.location, file)
        from huggingface_hub import hf_hub_download

        return Path(hf_hub_download(self.location, file, revision=self.commit))


@cache
def commit_of(repository: str, revision: str | None) -> str:
    """The revision's commit. It is looked up once, so that every fit loads the recorded one."""
    from huggingface_hub import hf_hub_download

    # The client keeps each commit's files in a folder of its name, and so answers offline too.
    return Path(hf_hub_download(repository, "config.json", revision=revision)).parent.name


@contextmanager
def explained(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # the hub's client, safetensors and each model raise their own kinds
        reason = next(iter(str(error).strip().splitlines()), type(error).__name__)[:300]
        raise InputError(
            f"The encoder {name!r} could not be loaded: {reason} Check its name and the network. "
            "Without a network, download it elsewhere with `hf download NAME --local-dir "
            "data/encoder`, and give that folder as its name."
        ) from error
