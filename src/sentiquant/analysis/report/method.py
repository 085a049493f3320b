"""How a report's figures were made, in words."""

from sentiquant.analysis.answers.findings import Findings
from sentiquant.analysis.answers.result import FEW_ROWS
from sentiquant.analysis.answers.share_table import about_chance, could_miss
from sentiquant.analysis.notes import Kind
from sentiquant.analysis.report.lines import has_intervals
from sentiquant.analysis.report.themes import about_themes, doubt_of_themes
from sentiquant.text.masking import WHAT_IS_MASKED


def method(findings: Findings, source: str) -> list[str]:
    """Paragraphs."""
    result = findings.result
    made = "Estimated" if has_intervals(result) else "Counted"
    paragraphs = [
        [f"{made} for the rows of {source}. {result.summary}."],
        _about_answers(findings),
        [*result.breakdown().notes, *about_chance(result)],
        _about_intervals(findings),
        _about_groups(findings),
        _about_changes(findings),
        _about_themes(findings),
    ]
    return [" ".join(each) for each in paragraphs if each]


def _about_answers(findings: Findings) -> list[str]:
    result, scorer = findings.result, findings.result.scorer
    name = scorer.name if scorer.inputs.answer_column else f"the model {scorer.name}"
    told = [
        f"The answers are from {name}, on the scale {result.scale}, from the worst to the best.",
        *Kind.SCORER.texts(result.notes),
    ]
    if quantifier := result.basis.quantifier:
        told.append(f"Its answers became shares by the method {quantifier}.")
    return told


def _about_intervals(findings: Findings) -> list[str]:
    result = findings.result
    if not has_intervals(result):
        return []
    told = f"The range beside a figure is its {100 * result.level:g}% interval. It is for"
    if result.census:
        return [f"{told} this file's own rows, as a person would label them."]
    return [
        f"{told} all the people or texts that these rows are a sample of, as a person would label "
        "them. It can't show who chose not to write."
    ]


def _about_groups(findings: Findings) -> list[str]:
    if not findings.result.group_columns:
        return []
    return [
        "Two groups are told apart if the interval of their difference leaves out 0. That allows "
        "for the number of pairs."
    ]


def _about_changes(findings: Findings) -> list[str]:
    result = findings.result
    if not result.periods:
        return []
    name = result.periods.name
    return [
        f"A figure for several {name}s is the mean of theirs, weighted by their texts. A change "
        "is told if it is more than chance, allowing for the number of comparisons. The "
        "intervals on either side may still overlap, as they hold an error that both share.",
        f"A {name} with under {FEW_ROWS} different texts is thin, and nothing is said of it alone.",
        *filter(None, map(could_miss, result.breakdowns_over_time)),
    ]


def _about_themes(findings: Findings) -> list[str]:
    result = findings.result
    if not result.by_theme:
        return []
    told = about_themes(result)
    if findings.has_themes:
        told += filter(None, [doubt_of_themes(result)])
    else:
        told = told[:1]
    return [*told, WHAT_IS_MASKED] if result.by_theme.counting.quotes_a_side else told
