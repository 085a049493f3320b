"""Mistakes that the first pass looks for, so that they stop a run before any row is scored."""

from collections import Counter
from contextlib import closing
from typing import NamedTuple

from sentiquant.analysis.scan.passes import Collector, Pass, RawChunk
from sentiquant.analysis.scan.periods import DatesSeen
from sentiquant.analysis.scan.where import Condition, Where
from sentiquant.console import first_few
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text, long_cells
from sentiquant.files.header import find_column
from sentiquant.files.source import Table

_VALUES_KEPT, _VALUES_SHOWN = 1000, 10


class DateCheck(Collector[DatesSeen]):
    def collect(self, chunk: RawChunk) -> DatesSeen:
        return chunk.keys[1]

    def add(self, earlier: DatesSeen, later: DatesSeen) -> DatesSeen:
        return earlier + later


class WorkbookCheck(Collector[int]):
    """Counts the rows that are to be written to a workbook, which holds only so much."""

    needs_every_column = True

    def collect(self, chunk: RawChunk) -> int:
        from sentiquant.files import excel  # openpyxl is slow to import

        for row, _, _ in long_cells(chunk.kept.table, excel.MAX_CHARS):
            raise excel.too_long(row)
        return len(chunk.kept.table)

    def add(self, earlier: int, later: int) -> int:
        from sentiquant.files import excel

        excel.check_size(rows=earlier + later)
        return earlier + later


class ValuesSeen(NamedTuple):
    keeps_a_row: bool
    unmet: dict[Condition, Counter[str]]  # for a value that no row has, what its column does hold

    def notes(self, where: Where, table_name: str) -> list[str]:
        """Notes on the values that may be mistyped. It is an error if no row is kept."""
        notes = [_never_seen(condition, values) for condition, values in self.unmet.items()]
        if not self.keeps_a_row:
            problem = f"{table_name}: no row has {where}. Change --where."
            raise InputError(" ".join([problem, *notes]))
        return notes


class WhereCheck(Collector[ValuesSeen]):
    def collect(self, chunk: RawChunk) -> ValuesSeen:
        where, table = chunk.reader.where, chunk.all_rows.table
        unmet = {
            condition: Counter(as_text(table[find_column(table.columns, condition.column)]))
            for condition in where.conditions
            if not condition.has_the_value(table).any()
        }
        return ValuesSeen(bool(where.keeps(table).any()), unmet)

    def add(self, earlier: ValuesSeen, later: ValuesSeen) -> ValuesSeen:
        unmet = {
            condition: values + later.unmet[condition] if len(values) < _VALUES_KEPT else values
            for condition, values in earlier.unmet.items()
            if condition in later.unmet
        }
        return ValuesSeen(earlier.keeps_a_row or later.keeps_a_row, unmet)

    def run_alone(self, first_pass: Pass, table: Table) -> ValuesSeen:
        """Make the first pass when it has no other collector, and stop once all values are seen."""
        seen = None
        with closing(table.chunks(first_pass.columns, others=False)) as chunks:
            for rows in chunks:
                more = self.collect(RawChunk(rows, first_pass.reader, first_pass.grouping))
                seen = self.add(seen, more) if seen else more
                if seen.keeps_a_row and not seen.unmet:
                    break
        assert seen
        return seen


def _never_seen(condition: Condition, counted: Counter[str]) -> str:
    values = first_few([repr(value[:40]) for value, _ in counted.most_common()], _VALUES_SHOWN)
    return f"No row's {condition.column} is {condition.value!r}. It holds {values or 'nothing'}."
