"""However much is asked, a table is read twice at most."""

import pytest

import sentiquant
from sentiquant.files.source import Source
from tests.workspaces import reviews

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TABLE = reviews(600, groups=3).drop_duplicates("Review").rename(columns={"Review": "text"})
TABLE["day"] = [f"2024-03-{4 + row % 14:02}" for row in TABLE.index]
TABLE["guess"] = TABLE["Stars"].mask(TABLE.index % 5 == 0, 2)
TABLE["checked"] = TABLE["Stars"].where(TABLE.index % 7 == 0)
EVERYTHING = "--by Product --date day --every week --where Stars!=9 --scale 1,2,3"


@pytest.fixture
def sheet():
    drawn = sentiquant.audit_sheet(TABLE, "Product", total=60).eval("label = Stars")
    drawn.to_csv("sheet.csv", index=False)
    return drawn


@pytest.fixture
def full_reads(monkeypatch):
    """One entry for each time that a file was read to its end."""
    reads, batches = [], Source.batches

    def counted(self, *arguments, **options):
        yield from batches(self, *arguments, **options)
        reads.append(self.name)

    monkeypatch.setattr(Source, "batches", counted)
    return reads


@pytest.mark.parametrize(
    ("command", "reads"),
    [
        (f"quantify {EVERYTHING} --model HUB --audit sheet.csv --sample 9 --report r.html", 2),
        (f"quantify {EVERYTHING} --model HUB --audit-column checked --report r.html", 2),
        (f"themes {EVERYTHING} --predicted guess --audit sheet.csv --sample 9", 2),
        (f"quantify {EVERYTHING} --label Stars --report r.html", 2),
        ("predict --model HUB --where Stars!=9", 2),
        ("evaluate --predicted guess --label Stars --where Stars!=9", 2),
        ("quantify --model TRAINED --text text --by Product --where Stars!=3", 1),
    ],
)
def test_a_file_is_read_twice_at_most(command, reads, cli, stars, exported, sheet, full_reads):
    TABLE.to_csv("in.csv", index=False)
    name, *options = command.replace("HUB", stars).replace("TRAINED", str(exported)).split()
    code, _, messages = cli(name, "in.csv", *options)
    assert code == 0, messages
    assert len(full_reads) == reads


def test_a_column_with_no_audit_is_counted_whole_despite_a_sample():
    table = TABLE.assign(guess=TABLE["guess"].astype(str).mask(TABLE.index % 9 == 0, "No idea"))
    column = sentiquant.load(predicted="guess", scale=[1, 2, 3])
    shares = column.quantify(table, sample=5)
    counted = table["guess"][table["guess"] != "No idea"].value_counts(normalize=True).sort_index()
    assert shares["share"].tolist() == pytest.approx(counted.tolist())
    assert "A column needs no --sample, so every row is counted." in shares.attrs["notes"]
