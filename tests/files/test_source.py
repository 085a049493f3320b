import gzip
import zipfile

import fsspec
import pandas as pd
import pytest
from fsspec.implementations.dirfs import DirFileSystem

from sentiquant import InputError
from sentiquant.files.chunks import CHUNK_CHARACTERS
from sentiquant.files.parts import Parts
from sentiquant.files.places import Place
from sentiquant.files.source import Source
from sentiquant.files.writing import write_table

TABLE = pd.DataFrame({"Text": ["a, b", "line\nbreak", "é", "last"], "Shop": list("xxyy")})


def read(where, columns=("text",), **options):
    return pd.concat(Source(where).chunks(columns, **options)).to_numpy().tolist()


def save(table, path):
    """By pandas, which infers the compression."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if ".jsonl" in path.name:
        table.to_json(path, orient="records", lines=True)
    elif ".parquet" in path.name:
        table.to_parquet(path)
    else:
        table.to_csv(path, index=False, sep="\t" if ".tsv" in path.name else ",")
    return path


@pytest.mark.parametrize("suffix", ["csv.gz", "CSV.GZ", "tsv.bz2", "jsonl.xz", "csv.zip"])
def test_compressed_files_read_like_plain_ones(tmp_path, suffix):
    assert read(save(TABLE, tmp_path / f"in.{suffix}")) == TABLE.to_numpy().tolist()


@pytest.mark.parametrize("suffix", ["csv.gz", "csv.bz2", "csv.xz", "csv.zip"])
@pytest.mark.parametrize("damage", [lambda data: data[:-12], lambda data: b"Text\nplain\n"])
def test_damaged_compression_is_an_error_and_no_shorter_table(tmp_path, suffix, damage):
    path = save(pd.concat([TABLE] * 200), tmp_path / f"in.{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=f"in.{suffix}: .*(damaged|can't be)"):
        read(path)


@pytest.mark.parametrize("name", ["out.csv.gz", "OUT.CSV.BZ2", "out.csv.xz", "a*[1]::b.csv"])
def test_pandas_reads_what_is_written_compressed_or_under_an_odd_name(tmp_path, name):
    path = tmp_path / "*::folder" / name
    path.parent.mkdir()
    write_table([TABLE], path)
    assert read(path) == TABLE.to_numpy().tolist()
    assert pd.read_csv(path.rename(tmp_path / f"plain{path.suffix}")).equals(TABLE)


def test_a_folder_is_its_files_in_order_whatever_their_format_and_spelling(tmp_path, capsys):
    save(TABLE[:1], tmp_path / "a.csv")
    save(TABLE[1:2][["Shop", "Text"]].rename(columns=str.upper), tmp_path / "b" / "b.jsonl.gz")
    save(TABLE[:0], tmp_path / "c[1].csv")
    save(TABLE[2:], tmp_path / "d.parquet")
    for name in ("_SUCCESS", ".hidden.csv", "~$open.xlsx", "notes.md"):
        (tmp_path / name).write_text("no table")
    (tmp_path / "e.csv").touch()
    assert read(tmp_path) == TABLE.to_numpy().tolist()
    assert capsys.readouterr().err.endswith("aren't part of the table: notes.md\n")
    assert pd.concat(Source(tmp_path).chunks(["text"])).index[-1] == "2 of d.parquet"


def test_every_file_of_a_zip_is_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("export/1.csv", TABLE[:2].to_csv(index=False))
        archive.writestr("export/2.parquet", TABLE[2:].to_parquet())
        archive.writestr("__MACOSX/export/._1.csv", "junk")
    assert read(tmp_path / "all.zip") == TABLE.to_numpy().tolist()


def test_partition_folders_are_columns(tmp_path):
    table = TABLE.assign(Shop=["a/b c", "a/b c", "y", None])
    table.to_parquet(tmp_path, partition_cols=["Shop"])
    assert sorted(read(tmp_path, ["text", "shop"])) == sorted(table.fillna("").to_numpy().tolist())


def test_other_columns_must_agree_only_where_they_are_kept(tmp_path):
    save(TABLE[:2], tmp_path / "1.csv")
    save(TABLE[2:].assign(New=1), tmp_path / "2.csv")
    assert read(tmp_path, others=False) == TABLE[["Text"]].to_numpy().tolist()
    with pytest.raises(InputError, match=r"2.csv: its columns differ .* 'New'"):
        read(tmp_path)


def test_a_folder_without_tables_is_refused(tmp_path):
    with pytest.raises(InputError, match="there is no table in it"):
        read(tmp_path)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
def test_long_texts_come_in_smaller_chunks(tmp_path, suffix):
    table = pd.DataFrame({"Text": [f"{n} " + "x" * 90_000 for n in range(250)]})
    sizes = [len(c) for c in Source(save(table, tmp_path / f"in.{suffix}")).chunks(["text"])]
    assert sum(sizes) == 250
    assert max(sizes) * 90_000 < 2 * CHUNK_CHARACTERS


def test_any_fsspec_store_is_read_and_written(tmp_path):
    folder = f"memory://{tmp_path.name}"
    write_table([TABLE[:2]], Place.of(f"{folder}/1.csv.gz"))
    write_table([TABLE[2:]], Place.of(f"{folder}/2.parquet"))
    with fsspec.open(f"{folder}/1.csv.gz") as stored:
        assert gzip.decompress(stored.read()).startswith(b"Text,Shop\n")
    assert read(folder) == TABLE.to_numpy().tolist()


def test_parts_make_their_folder_but_never_a_bucket(tmp_path):
    store = DirFileSystem(str(tmp_path), fsspec.filesystem("file"))  # paths start with a bucket
    (tmp_path / "posts").mkdir()
    Parts(Place(store, "posts/new/answers", "right"), ".csv").fill([])
    assert (tmp_path / "posts/new/answers/_SUCCESS").exists()
    with pytest.raises(InputError, match="there is no bucket 'psots'"):
        Parts(Place(store, "psots/answers", "mistyped"), ".csv").fill([])
    assert not (tmp_path / "psots").exists()


def test_an_unknown_store_is_named_without_its_password():
    with pytest.raises(InputError, match=r"^nowhere://host/in.csv: can't be opened") as raised:
        read("nowhere://me:secret@host/in.csv?key=secret")
    assert "secret" not in str(raised.value)
