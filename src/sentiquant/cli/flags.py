"""A command's flags, from the options that `Request` declares."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from sentiquant.analysis.option import Option
from sentiquant.analysis.request import options_of

Flags = dict[str, Any]  # those that were typed, by name

# Not a `Path`, which would spoil an address such as s3://bucket/posts.
File = Annotated[
    str,
    typer.Argument(
        help="CSV, TSV, Excel, JSON, Parquet, SPSS, Stata or text: a file, a folder, a URL or -."
    ),
]


def takes_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options that name it. It gets those that were typed as `flags`."""
    options = options_of(command.__name__)
    _, *own = inspect.signature(command).parameters.values()

    @wraps(command)
    def with_flags(context: typer.Context, **values: Any) -> None:
        def was_typed(name: str) -> bool:
            source = context.get_parameter_source(name)
            return source is not None and source.name == "COMMANDLINE"

        flags = {each.name: values.pop(each.name) for each in options}
        command({name: value for name, value in flags.items() if was_typed(name)}, **values)

    context = inspect.Parameter("context", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    parameters = [context.replace(annotation=typer.Context), *own, *map(_parameter, options)]
    vars(with_flags)["__signature__"] = inspect.Signature(parameters)
    with_flags.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_flags


def _parameter(option: Option) -> inspect.Parameter:
    spellings = filter(None, [option.flag, option.short_flag])
    flag = typer.Option(*spellings, help=option.help, rich_help_panel=option.panel.heading)
    return inspect.Parameter(
        option.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None if option.repeats else option.default,
        annotation=Annotated[option.flag_type, flag],
    )
