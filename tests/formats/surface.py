"""What programs may rely on, one fact a line. `surface.txt` holds the lines that were released.

`python -m tests.formats.surface` adds new lines to that file, and removes none.
"""

import inspect
import re
from pathlib import Path
from typing import get_args

import typer
from pydantic import BaseModel

import sentiquant
from sentiquant import estimators
from sentiquant.cli import app
from sentiquant.metrics.rows import row_metrics
from sentiquant.metrics.shares import SHARE_METRICS
from sentiquant.models.families import FAMILIES
from sentiquant.pipeline.workspace.schema import Params
from sentiquant.quantify.names import QUANTIFIER_NAMES
from sentiquant.scales import ContinuousScale, OrderedScale

RELEASED = Path(__file__).with_name("surface.txt")
_SCALES = {"labels": OrderedScale([1, 2, 3]), "range": ContinuousScale(-1, 1)}
_ESTIMATOR_METHODS = [
    "fit",
    "fit_transform",
    "transform",
    "predict",
    "decision_function",
    "quantify",
]
_MODEL_METHODS = ["predict", "quantify", "compare", "themes", "with_themes", "audit", "evaluate"]


def released():
    return set(RELEASED.read_text().splitlines())


def current():
    return {*_commands(), *_keys(Params, "params.yaml:"), *_values(), *_python()}


def _commands():
    for name, command in typer.main.get_command(app).commands.items():
        yield f"sentiquant {name}"
        for position, parameter in enumerate(command.params):
            is_option = parameter.param_type_name == "option"
            for flag in parameter.opts if is_option else [f"argument {position + 1}"]:
                yield f"sentiquant {name} {flag}"
                if not parameter.required:
                    yield f"sentiquant {name} {flag} defaults to {parameter.default}"
                if parameter.multiple:
                    yield f"sentiquant {name} {flag} can repeat"
                yield from _keys(parameter.type_descriptor.annotation, f"sentiquant {name} {flag}")


def _keys(annotation, path):
    """The keys of a section, and the choices of a `Literal`, however deep they lie."""
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            key = f"{path} {field.alias or name}"
            yield key
            if not field.is_required():
                yield f"{key} is optional"
            yield from _keys(field.annotation, key)
    elif isinstance(annotation, str):
        yield f"{path} takes {annotation}"
    else:
        for part in get_args(annotation):
            yield from _keys(part, path)


def _values():
    yield from (f"quantifier {name}" for name in QUANTIFIER_NAMES)
    yield from (f"metric for shares: {name}" for name in SHARE_METRICS)
    for kind, scale in _SCALES.items():
        yield from (f"metric for {kind}: {name}" for name in row_metrics(scale))
        for name, family in FAMILIES.items():
            if family.suits(scale):
                for setting, (annotation, _) in family.settings(scale).items():
                    yield f"model {name} for {kind}: {setting}"
                    yield from _keys(annotation, f"model {name} for {kind}: {setting}")


def _python():
    yield from (f"sentiquant.{name}" for name in sentiquant.__all__)
    yield from _arguments("sentiquant.load", sentiquant.load)
    yield from _arguments("sentiquant.audit_sheet", sentiquant.audit_sheet)
    yield from _arguments("sentiquant.evaluate", sentiquant.evaluate)
    yield from _arguments("sentiquant.init", sentiquant.init)
    for method in _MODEL_METHODS:
        yield from _arguments(f"sentiquant.Model.{method}", getattr(sentiquant.Model, method))
    for name in estimators.__all__:
        estimator = getattr(estimators, name)
        # A user's pickle names the module.
        yield f"sentiquant.estimators.{name} is defined in {estimator.__module__}"
        yield from _arguments(name, estimator)
        for method in _ESTIMATOR_METHODS:
            if hasattr(estimator, method):
                yield from _arguments(f"{name}.{method}", getattr(estimator, method))


def _arguments(name, function):
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name == "self":
            continue
        yield f"{name}({parameter.name})"
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            yield f"{name}({parameter.name}) is at position {position}"
        if parameter.default is not parameter.empty:
            yield f"{name}({parameter.name}) defaults to {parameter.default!r}"


def documented_names():
    """The estimators that the table in docs/reference/python.md lists."""
    page = (Path(__file__).parents[2] / "docs/reference/python.md").read_text()
    rows = [line.split("|")[1] for line in page.splitlines() if line.startswith("| `")]
    return set(re.findall(r"`(\w+)`", " ".join(rows)))


if __name__ == "__main__":
    RELEASED.touch()
    RELEASED.write_text("".join(f"{line}\n" for line in sorted(released() | current())))
