"""Commands that make a workspace, give it data and keep it current."""

import shlex
import shutil
import sysconfig
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from sentiquant.analysis.option import split_commas
from sentiquant.cli.options import (
    AllowPickle,
    Aspect,
    Encoding,
    Group,
    Label,
    Missing,
    NonAnswers,
    Scale,
    Text,
)
from sentiquant.errors import InputError

app = typer.Typer()


def _for_a_student(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel="With no labels")


@app.command()
def init(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new folder; it names the model.")
    ],
    data: Annotated[Path | None, typer.Option(help="A file of texts, or an audit sheet.")] = None,
    text: Text = None,
    label: Label = None,
    aspect: Aspect = None,
    group: Group = None,
    scale: Scale = None,
    test: Annotated[Path | None, typer.Option(help="Labelled rows to report on only.")] = None,
    budget: Annotated[
        Literal["quick", "standard", "best"],
        typer.Option(help="How long to tune; best adds pretrained encoders."),
    ] = "quick",
    encoding: Encoding = "utf-8",
    sample: Annotated[bool, typer.Option("--sample", help="Use the bundled example.")] = False,
    non_answers: NonAnswers = None,
    missing: Missing = None,
    model: Annotated[
        str | None, typer.Option(help="The model in use so far, to be one of the experiments.")
    ] = None,
    allow_pickle: AllowPickle = False,
    teacher: Annotated[
        str | None,
        _for_a_student("A model to learn from, in place of labels, as --model takes it."),
    ] = None,
    predicted: Annotated[
        str | None, _for_a_student("Or a column with a teacher's answers, such as an LLM's.")
    ] = None,
    sample_size: Annotated[
        int | None, _for_a_student("How many different texts to learn from. Default: 3,000.")
    ] = None,
    instructions: Annotated[
        Path | None, _for_a_student("A file with your guidelines, for an LLM.")
    ] = None,
    token_limit: Annotated[
        int | None, _for_a_student("The most tokens that an LLM may use.")
    ] = None,
) -> None:
    """Make a workspace, with git and DVC, from your labelled file or a teacher's labels."""
    from sentiquant.data.placeholders import Placeholders
    from sentiquant.pipeline.scaffold.create import create_sample
    from sentiquant.pipeline.scaffold.from_file import NEEDED, InitOptions

    own_options = [data, text, label, aspect, group, scale, test, non_answers, missing, model]
    student_options = [teacher, predicted, sample_size, instructions, token_limit]
    if sample and not any([*own_options, *student_options]):
        lines = create_sample(folder)
    elif data and not sample:
        codes = split_commas(*missing or [])
        listed = None if non_answers is None else split_commas(non_answers)
        lines = InitOptions(
            data=data,
            columns={"text": text, "label": label, "aspect": aspect, "group": group},
            scale=scale,
            placeholders=Placeholders(listed, codes),
            model=model,
            allow_pickle=allow_pickle,
            budget=budget,
            teacher=teacher,
            predicted=predicted,
            instructions=instructions,
            token_limit=token_limit,
            sample_size=sample_size,
            encoding=encoding,
            test=test,
        ).make_workspace(folder)
    else:
        raise InputError(NEEDED)
    steps = [f"cd {shlex.quote(str(folder))}", "dvc repro"]
    if not shutil.which("sentiquant"):  # DVC runs it by name
        steps.insert(0, f'export PATH={shlex.quote(sysconfig.get_path("scripts"))}:"$PATH"')
    print("\n".join([*lines, "", f"Next: {' && '.join(steps)}"]))


@app.command()
def add(
    file: Annotated[Path, typer.Argument(help="Newly labelled rows.")],
    task: Annotated[str | None, typer.Option(help="Needed if there are several.")] = None,
    text: Text = None,
    label: Label = None,
    aspect: Aspect = None,
    group: Group = None,
    encoding: Encoding = "utf-8",
    missing: Missing = None,
) -> None:
    """Append labelled rows to the training data. Rows that it has already are skipped."""
    from sentiquant.pipeline.scaffold.append import append
    from sentiquant.pipeline.workspace.folder import Workspace

    columns = {"text": text, "label": label, "aspect": aspect, "group": group}
    codes = split_commas(*missing or [])
    added, lines = append(Workspace.find(), task, file, encoding, codes, **columns)
    ending = ["", "Next: dvc repro"] if added else ["Nothing has changed."]
    print("\n".join([*lines, *ending]))


@app.command()
def upgrade() -> None:
    """Give the workspace this release's dvc.yaml. One that you edited is not overwritten."""
    from sentiquant.pipeline.scaffold.upgrade import upgrade_pipeline
    from sentiquant.pipeline.workspace.folder import Workspace

    if upgrade_pipeline(Workspace.find()):
        print("Wrote dvc.yaml. `git diff dvc.yaml` shows what changed.")
    else:
        print("dvc.yaml is up to date.")
