"""Commands for the registry, and for using a model elsewhere."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sentiquant.cli.options import Aspect, Encoding, Group, Json, Label, Port, Text
from sentiquant.console import say
from sentiquant.errors import InputError

if TYPE_CHECKING:
    from sentiquant.pipeline.promotion.champions import Champions
    from sentiquant.pipeline.promotion.record import Event
    from sentiquant.pipeline.workspace.folder import Workspace

app = typer.Typer()

Name = Annotated[str, typer.Argument(help="A task's registered model.")]
Reference = Annotated[
    str, typer.Argument(help="NAME (its champion), NAME@alias, NAME/3 or a folder.")
]


@app.command()
def models(as_json: Json = False) -> None:
    """List each task's versions, with their aliases, scores, data and commit."""
    from sentiquant.cli.terminal import print_table
    from sentiquant.metrics.legend import legend
    from sentiquant.pipeline.promotion.champions import Champions
    from sentiquant.pipeline.tracking.versions import Versions
    from sentiquant.pipeline.workspace.folder import Workspace

    workspace = Workspace.find()
    params, versions = workspace.params, Versions(workspace)
    for name in params.registered:
        Champions(workspace, versions, name).notice()
    listed = {
        name: [{"version": v.number, "aliases": v.aliases, **v.facts} for v in versions.of(name)]
        for name in params.registered
    }
    if as_json:
        print(json.dumps(listed, indent=2))
        return
    rows, notes = [], []
    for name, found in listed.items():
        scale = params.tasks[params.owner(name)].scale
        for version in found:
            rows.append(_version_row(name, version))
            notes += legend([version.get("metric", "")], scale)
            if version.get("synthetic"):
                notes.append("The data is synthetic.")
            if version.get("cv_labels") == "teacher":
                notes.append(f"{name}/{version['version']}: cv is agreement with the teacher.")
    columns = "task version aliases system metric cv test model data commit"
    print_table(columns.split(), rows, "\n".join(dict.fromkeys(notes)))


@app.command()
def promote(
    name: Name,
    version: Annotated[int | None, typer.Option(help="Default: the challenger.")] = None,
    on: Annotated[Path | None, typer.Option(help="A freshly labelled file to compare on.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Skip the comparison.")] = False,
    reason: Annotated[str | None, typer.Option(help="Why it is forced; recorded.")] = None,
    text: Text = None,
    label: Label = None,
    aspect: Aspect = None,
    group: Group = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Make the challenger champion if it is clearly better. A refusal exits with 1."""
    from sentiquant.pipeline.promotion.promotion import Promotion
    from sentiquant.pipeline.workspace.folder import Workspace

    if force != bool(reason and reason.strip()):
        raise InputError("--force and --reason TEXT go together.")
    if reason and len(reason) > 1000:
        raise InputError("--reason is over the limit of 1,000 characters. Shorten it.")
    promotion = Promotion(Workspace.find(), name)
    columns = {"text": text, "label": label, "aspect": aspect, "group": group}
    crowned = promotion.attempt(version, on=on, encoding=encoding, forced_because=reason, **columns)
    print("\n".join(promotion.lines))
    raise typer.Exit(0 if crowned else 1)


@app.command()
def rollback(name: Name) -> None:
    """Restore the previous champion. Run it again for the one before."""
    from sentiquant.pipeline.workspace.folder import Workspace

    champions = _champions(Workspace.find(), name)
    with champions.locked():
        print(f"Rolled back: {name}/{champions.roll_back().number} is champion.")


@app.command()
def history(name: Name, as_json: Json = False) -> None:
    """Show who changed the champion, when, and on what evidence."""
    from sentiquant.metrics.legend import legend
    from sentiquant.pipeline.workspace.folder import Workspace

    workspace = Workspace.find()
    champions = _champions(workspace, name)
    with champions.locked():
        events = champions.events
    if as_json:
        print(json.dumps([event.model_dump() for event in events], indent=2))
    else:
        facts = {version.model: version.facts for version in champions.versions.of(name)}
        lines = [_describe(event, facts.get(event.model or "", {})) for event in events]
        print("\n".join(lines) or f"{name} has never had a champion.")
        scale = workspace.params.tasks[workspace.params.owner(name)].scale
        for line in legend(_metrics_in(events), scale):
            say(line)


@app.command()
def export(name: Reference, folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Write a folder that loads wherever sentiquant is installed."""
    from sentiquant.files.atomic import new_folder
    from sentiquant.loading import find_model

    with new_folder(folder) as draft:
        predictor, description, theme_openers = find_model(name)
        predictor.save(draft)
        for part, opener in theme_openers.items():
            for_themes, its_description = opener()
            for_themes.save(draft / part)
            say(f"With it goes {its_description}.")
    say(f"Wrote {description} to {folder}. Use it with --model {folder}.")


@app.command()
def serve(name: Reference, port: Port = 5001) -> None:
    """Run MLflow's scoring server for predictions and shares, on this machine only."""
    from sentiquant.loading import find_model
    from sentiquant.pipeline.tracking.serving import serve_predictor

    found = find_model(name)
    serve_predictor(found.predictor, found.name, port)


def _version_row(name: str, version: dict[str, Any]) -> list[object]:
    """A version that was registered by hand lacks most facts."""
    scores = version.get("scores", {})
    hashes = [version.get(key, "")[:8] for key in ("model", "data", "commit")]
    return [
        name,
        version["version"],
        ", ".join(version["aliases"]),
        version.get("system"),
        version.get("metric"),
        scores.get("cv"),
        scores.get("test"),
        *hashes,
    ]


def _champions(workspace: "Workspace", name: str) -> "Champions":
    from sentiquant.pipeline.promotion.champions import Champions
    from sentiquant.pipeline.tracking.versions import Versions

    workspace.params.owner(name)
    return Champions(workspace, Versions(workspace), name)


def _metrics_in(events: list["Event"]) -> list[str]:
    for_rows = [event.evidence for event in events if event.evidence]
    for_shares = [evidence["shares"] for evidence in for_rows if "shares" in evidence]
    return [evidence.get("metric", "") for evidence in [*for_rows, *for_shares]]


def _describe(event: "Event", facts: dict[str, Any]) -> str:
    """`facts` are what the registry knows of the event's version."""
    system = event.system or facts.get("system", "an unknown system")
    what = f"version {event.version} ({system}, {event.model})" if event.model else "nobody"
    lines = [f"{event.time}  {event.who}  {event.action}: {what}"]
    if event.action == "moved by hand":
        lines.append("the time is when the move was noticed, not when it was made")
        if by_split := facts.get("scores"):
            figures = [f"{split} {score:z.4f}" for split, score in by_split.items()]
            lines.append(f"{facts['metric']}: {', '.join(figures)}")
    if event.reason:
        title = "note" if event.action == "moved by hand" else "reason"
        lines.append(f"{title}: {json.dumps(event.reason, ensure_ascii=False)}")
    if event.evidence and "lead" in event.evidence:
        scores = (
            "{metric} {challenger:z.4f} against {holder:z.4f}, lead {lead:+z.4f} "
            "[{low:+z.4f}, {high:+z.4f}]"
        )
        lines.append((scores + ", on {rows:,} rows of {basis}").format(**event.evidence))
        if "shares" in event.evidence:
            lines.append(f"shares: {scores.format(**event.evidence['shares'])}")
    elif event.evidence:
        lines.append(event.evidence["basis"])
    return "\n    ".join(lines)
