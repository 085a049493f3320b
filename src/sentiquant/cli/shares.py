"""The commands that estimate: shares, differences between groups, and themes."""

from contextlib import closing, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from sentiquant.cli.estimating import Estimating, estimates
from sentiquant.cli.tables import emit
from sentiquant.console import say

app = typer.Typer()

Pair = Annotated[list[str] | None, typer.Option(help="A group or a period. Give it twice.")]
OwnThemes = Annotated[
    Path | None, typer.Option(help="Your own themes, one a line, as in `Luggage: bag, suitcase`.")
]
Encoder = Annotated[
    str | None, typer.Option(help="The sentence encoder that finds themes, or none for n-grams.")
]


@app.command()
@estimates
def quantify(
    asked: Estimating,
    report: Annotated[Path | None, typer.Option(help="Also write an HTML report.")] = None,
    title: Annotated[str | None, typer.Option(help="Of the report.")] = None,
    examples: Annotated[int, typer.Option(min=0, help="Texts a label in the report.")] = 5,
    themes: OwnThemes = None,
    encoder: Encoder = None,
) -> None:
    """Estimate each group's shares of opinion, or one number for it, with intervals."""
    from sentiquant.analysis.outputs import check_report_output
    from sentiquant.analysis.report.answers import shares_answer
    from sentiquant.analysis.scan.theme_sample import themes_for_a_report
    from sentiquant.files.atomic import atomic

    asked.check_outputs(report, themes=themes)
    check_report_output(report)
    choice = themes_for_a_report(report, title, themes, encoder, examples, cache=not asked.no_cache)
    own = {"report": report, "title": title, "themes": themes, "encoder": encoder}
    with atomic(report) if report else nullcontext() as draft:
        result, opened, _ = asked.run(choice, examples if report else 0, ranks_groups=bool(report))
        answer = shares_answer(result)
        if draft:
            from sentiquant.analysis.report.page import shares_report

            name = Path(asked.source.place.name).name
            steps = asked.next_steps(result, name, "quantify", **own)
            page = shares_report(result, title, name, opened.description, opened.notes, steps)
            draft.write_text(page, encoding="utf-8")
        if asked.output:
            asked.write(answer)
    if not asked.output:  # after the report is in place, as a pipe may close early
        asked.write(answer)
    asked.comment(result, answer, "quantify", **own)
    if report:
        say(f"Wrote {report}")


@app.command()
@estimates
def compare(asked: Estimating, pair: Pair = None) -> None:
    """Say which groups differ by more than chance and model error; by default, in `net`."""
    from sentiquant.analysis.answers.comparison import check_comparable
    from sentiquant.analysis.report.answers import comparison_answer

    asked.check_outputs()
    check_comparable(pair or [], has_groups=bool(asked.by or asked.date or asked.aspects))
    result = asked.run(ranks_groups=True).result
    answer = comparison_answer(result, pair or [])
    asked.write(answer)
    asked.comment(result, answer, "compare", pair=pair)


@app.command()
@estimates
def themes(
    asked: Estimating,
    themes: OwnThemes = None,
    count: Annotated[int, typer.Option(help="The most themes to find.")] = 12,
    encoder: Encoder = None,
    save: Annotated[Path | None, typer.Option(help="Write the themes, for --themes.")] = None,
    rows: Annotated[str | None, typer.Option(help="Write each row with its `theme`.")] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Split the clearest change or gap among the themes.")
    ] = False,
    pair: Pair = None,
) -> None:
    """Say what the texts are about, and how each theme moves the overall figure."""
    from sentiquant.analysis.answers.comparison import check_comparable
    from sentiquant.analysis.outputs import check_output, check_table_output
    from sentiquant.analysis.report.answers import themes_answer
    from sentiquant.analysis.scan.theme_sample import ThemeChoice
    from sentiquant.analysis.scan.theme_totals import with_themes
    from sentiquant.analysis.themes.file import write_themes

    asked.check_outputs(save, rows, themes=themes)
    check_output(save)
    check_table_output(rows)
    if pair or explain:
        check_comparable(pair or [], has_groups=bool(asked.by or asked.date or asked.aspects))
    choice = ThemeChoice.of(themes, count=count, encoder=encoder, cache=not asked.no_cache)
    result, _, reader = asked.run(choice, ranks_groups=True)
    answer, found = themes_answer(result, pair or [], in_parts=explain), result.themes
    if save:
        write_themes(found, save)
        say(f"Wrote {save}")
    if rows:
        with closing(asked.source.chunks(reader.needed_columns())) as chunks:
            emit((with_themes(chunk, reader, found) for chunk in chunks), rows)
    asked.write(answer)
    own = {"themes": themes, "count": count, "encoder": encoder, "explain": explain, "pair": pair}
    asked.comment(result, answer, "themes", **own)
