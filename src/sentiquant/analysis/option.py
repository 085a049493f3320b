"""How an option of a `Request` is declared. The command line and Python both read this."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from sentiquant.console import listed
from sentiquant.errors import InputError


@dataclass(frozen=True)
class Panel:
    """Options that belong together, under one heading of `--help`."""

    heading: str
    commands: Collection[str]  # the commands that take them, unless an option names its own
    pasted: bool = True  # whether the commands that are suggested next repeat them

    def option(self, help: str, **settings: Any) -> Any:
        """Declare a dataclass's field as an option. `settings` are fields of `Option`."""
        declared = Option(help=help, panel=self, **{"commands": self.commands, **settings})
        return field(default=declared.default, metadata={"option": declared})


@dataclass(frozen=True, kw_only=True)
class Option:
    help: str
    panel: Panel
    commands: Collection[str]
    default: Any = None
    name: str = ""  # as users write it; by default, the field's name
    field: str = ""
    flag_type: Any = None  # on the command line; by default, the field's type
    short_flag: str | None = None
    commas: bool = False  # on the command line, commas separate its values
    in_python: bool = True

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @cached_property
    def repeats(self) -> bool:
        return any(get_origin(each) is list for each in get_args(self.flag_type))

    def from_flag(self, value: Any) -> Any:
        return split_commas(*as_list(value)) if self.commas else value

    def checked(self, value: Any) -> Any:
        """The value as a `Request` holds it. One value stands for a list of one."""
        if value is None:
            return self.default
        if self._choices and value not in self._choices:
            raise InputError(f"{self.flag} is {listed(self._choices, 'or')}, not {value!r}.")
        takes_a_list = self.repeats or self.commas
        return as_list(value) if takes_a_list and not isinstance(value, Mapping) else value

    @cached_property
    def _choices(self) -> list[str]:
        kinds = (self.flag_type, *get_args(self.flag_type))
        literals = [kind for kind in kinds if get_origin(kind) is Literal]
        return [choice for literal in literals for choice in get_args(literal)]


@cache
def declared_options(owner: type) -> list[Option]:
    return [
        replace(
            declared,
            field=each.name,
            name=declared.name or each.name,
            flag_type=declared.flag_type or each.type,
        )
        for each in fields(owner)
        if (declared := each.metadata.get("option"))
    ]


def as_list(value: Any) -> list[Any]:
    is_a_frame = hasattr(value, "columns")  # importing pandas would slow `--help`
    is_one = is_a_frame or isinstance(value, str | Path) or not isinstance(value, Iterable)
    return [value] if is_one else list(value)


def split_commas(*flags: str) -> list[str]:
    return [value.strip() for flag in flags for value in flag.split(",") if value.strip()]
