"""A function's keywords, from the options that `Request` declares."""

import inspect
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, TypeVar, cast

from sentiquant.analysis.option import Option
from sentiquant.analysis.request import SCORER, Request, options_of

F = TypeVar("F", bound=Callable[..., Any])


def keywords_of(command: str, *, of_load: bool = False) -> list[Option]:
    """A command's options in Python. Those that choose the scorer belong to `load`."""
    in_python = [each for each in options_of(command) if each.in_python]
    return [each for each in in_python if (each.panel is SCORER) == of_load]


def takes(options: Iterable[Option], *further: str) -> Callable[[F], F]:
    """Give a function these options, and any `further` of `load`'s, in place of its `**options`.

    It gets them under the names of their fields. `help` shows them, and others are refused.
    """
    of_load = [each for each in keywords_of("quantify", of_load=True) if each.name in further]
    by_name = {each.name: each for each in [*options, *of_load]}

    def decorate(function: F) -> F:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        keywords = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=each.default,
                annotation=Request.__annotations__[each.field],
            )
            for name, each in by_name.items()
            if name not in signature.parameters
        ]
        signature = signature.replace(parameters=[*own, *keywords])

        @wraps(function)
        def with_keywords(*arguments: Any, **given: Any) -> Any:
            signature.bind(*arguments, **given)
            fields = {by_name[n].field if n in by_name else n: v for n, v in given.items()}
            return function(*arguments, **fields)

        vars(with_keywords)["__signature__"] = signature
        return cast(F, with_keywords)

    return decorate
