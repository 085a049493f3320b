"""The steps of `quantify`, `compare` and `themes`."""

import sys
from contextlib import nullcontext
from pathlib import Path

from sentiquant.analysis.answers.findings import Findings
from sentiquant.analysis.answers.result import Result
from sentiquant.analysis.bases.counted import UNCORRECTED
from sentiquant.analysis.report.answers import answer_to
from sentiquant.analysis.request import Request
from sentiquant.analysis.run import Run
from sentiquant.analysis.themes.file import write_themes
from sentiquant.analysis.themes.frame import Themes
from sentiquant.cli.flags import Flags
from sentiquant.cli.next_steps import to_correct
from sentiquant.cli.running import emit, open_source, running, say_notes
from sentiquant.console import say
from sentiquant.files.atomic import atomic
from sentiquant.files.cells import Worksheet


def estimate(command: str, flags: Flags, file: str) -> None:
    request = Request.of_flags(command, flags)
    source = open_source(request, file)
    with running(request, source) as run:
        result = run.estimate()
    findings = Findings(result)
    answer = answer_to(request, findings)
    if result.by_theme:
        _write_themes(run, result.by_theme.counting.themes)

    name = Path(source.place.name).name  # no path, as a report may be passed on
    with atomic(Path(request.report)) if request.report else nullcontext() as draft:
        if draft:
            from sentiquant.analysis.report.page import report_page  # slow to import

            steps = _next_steps(run, flags, name, result)
            draft.write_text(report_page(findings, request.title, name, steps), "utf-8")
        if request.output:  # the report takes its place only if this does
            further = _further_sheets(request, findings, name)
            emit([answer.table], request.output, answer.number_formats, further)
    if not request.output:  # after the report is in place, as a pipe may close early
        for_reading = answer.for_reading if sys.stdout.isatty() else None
        emit([for_reading() if for_reading else answer.table], None)

    say_notes(result.summary, answer.notes)
    if steps := _next_steps(run, flags, file, result):
        say("Draw a sheet, label it, and use it:\n  " + "\n  ".join(steps))
    if request.report:
        say(f"Wrote {request.report}")


def _further_sheets(request: Request, findings: Findings, source: str) -> list[Worksheet]:
    if not request.writes_a_workbook:
        return []
    scale = findings.result.scale
    if scale.ordered and scale.doubt_of_direction:
        say(f"The workbook gets no sheets that rank or compare. {scale.doubt_of_direction}")
        return []
    from sentiquant.analysis.report.workbook import further_sheets  # Jinja is slow to import

    return further_sheets(findings, request.title, source)


def _write_themes(run: Run, themes: Themes) -> None:
    request = run.request
    if request.save:
        write_themes(themes, Path(request.save))
        say(f"Wrote {request.save}")
    if request.rows:
        emit(run.rows_with_themes(), request.rows)


def _next_steps(run: Run, flags: Flags, file: str, result: Result) -> list[str]:
    has_unchecked_themes = (
        run.request.command == "themes" and result.by_theme and not result.by_theme.counting.audit
    )
    if result.basis.name != UNCORRECTED and not has_unchecked_themes:
        return []
    scale = None if result.scorer.predictor else result.scale
    return to_correct(run.request.command, flags, file, run.table, scale)
