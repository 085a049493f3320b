"""`--where`, `--focus`, "can't tell", and a sample of one's own."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest

import sentiquant
from sentiquant.files import reading
from tests.audit.conftest import WORDS, filled, notes, posts, widths

FIGURES = ["share", "low", "high"]
POSTS = posts(1200).assign(stars=np.tile([1.0, 2.0, 5.0, np.nan], 300))


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(reading, "read_chunks", partial(reading.read_chunks, chunk_rows=250))


@pytest.mark.parametrize(
    ("where", "query"),
    [
        ("SHOP=north", "shop == 'North'"),
        ("shop=East --where shop=South", "shop != 'North'"),
        ("shop!=East --where stars=5", "shop != 'East' and stars == 5"),
        ("stars= --where id!=3", "stars.isna() and id != 3"),
        ("id=700", "id == 700"),
    ],
)
def test_a_part_gives_what_a_file_of_those_rows_gives(run, where, query):
    POSTS.to_csv("all.csv", index=False)
    POSTS.query(query).to_csv("part.csv", index=False)
    for command in ("predict {} LLM", "quantify {} LLM --by shop", "evaluate {} LLM --label truth"):
        found = run(command.format(f"all.csv --where {where}"))[0]
        pd.testing.assert_frame_equal(found, run(command.format("part.csv"))[0])
    drawn = run(f"audit all.csv --total 2000 --where {where}")[0]
    assert sorted(drawn["id"]) == POSTS.query(query)["id"].tolist()


def test_a_value_is_found_however_it_was_saved(model):
    cells = ["5", "5.0", "5,00", "5,000", "05", "4,5", "4.5", "2024-03-01 00:00:00", "1.10", "1.1"]
    file = POSTS[: len(cells)].assign(cell=cells)
    kept = model.predict(file, where={"cell": ["5", "4.5", "2024-03-01", "1.1"]})
    assert sorted(set(cells) - set(kept["cell"])) == ["05", "1.10", "5,000"]


def test_a_mistyped_part_is_told(run, model):
    POSTS.assign(on=np.where(POSTS["shop"] == "East", "soon", "2024-03-01")).to_csv("all.csv")
    for where, message in {
        "shop=Nrth": "No row's shop is 'Nrth'. It holds 'North', 'South', 'East'",
        "shop=East --where shop!=East": "no row has shop=East and shop!=East",
        "shp=East": "no column is named 'shp'",
        "stars>=3": "is COLUMN=VALUE or",
    }.items():
        assert message in run(f"predict all.csv LLM --where {where}", fails=True)[1]
    assert "No row's shop is 'Eat'" in run("quantify all.csv LLM --where shop!=Eat")[1]
    run("quantify all.csv LLM --where shop!=East --date on --every day")  # its bad dates are out
    assert len(model.predict(POSTS, where={"stars": [1, 2.0], "shop": "east"})) == len(
        POSTS.query("stars < 3 and shop == 'East'")
    )


def test_the_whole_files_audit_applies_to_a_part(run, model):
    sheet = filled(model.audit(POSTS, "shop", total=150))
    whole = model.quantify(POSTS, "shop", audit=sheet).query("shop == 'South'")
    POSTS.to_csv("all.csv", index=False)
    sheet.to_csv("sheet.csv", index=False)
    part, said = run("quantify all.csv LLM --where shop=south --audit sheet.csv")
    np.testing.assert_allclose(part[FIGURES], whole[FIGURES], atol=0.015)
    assert "150 rows (50 in this part)" in said
    others = model.quantify(POSTS, where="shop=South", audit=sheet[sheet["shop"] != "South"])
    assert widths(part).mean() < widths(others).mean() < 0.5


def test_a_parts_audit_speaks_for_that_part_alone(run, model):
    POSTS.to_csv("all.csv", index=False)
    filled(model.audit(POSTS, total=60, where="shop!=North")).to_csv("sheet.csv", index=False)
    shares = run("quantify all.csv LLM --by shop --audit sheet.csv")[0]
    assert shares["basis"][::3].tolist() == ["audit", "not audited", "audit"]
    assert set(run("quantify all.csv LLM --audit sheet.csv")[0]["basis"]) == {"partly audited"}


def test_labels_for_the_overall_share_go_by_the_groups_sizes(model):
    sheet = model.audit(POSTS, "shop", total=200, focus="overall")
    for top in (sheet[:40], sheet):
        due = len(top) * POSTS["shop"].value_counts(normalize=True)
        assert (top["shop"].value_counts() - due).abs().max() < 1.5
    assert sheet["id"][:50].equals(model.audit(POSTS, "shop", total=50, focus="overall")["id"])
    even = model.audit(POSTS, "shop", total=200)
    narrow, wide = (widths(model.quantify(POSTS, audit=filled(s))).mean() for s in (sheet, even))
    assert narrow < 0.9 * wide
    with pytest.raises(sentiquant.InputError, match="spreads a --total"):
        model.audit(POSTS, "shop", per_group=5, focus="overall")


def test_for_the_overall_share_a_lone_row_is_drawn_as_often_as_any():
    file = POSTS[:40].assign(shop=["large"] * 20 + list(map(str, range(20))))
    draw = partial(sentiquant.audit_sheet, file, "shop", total=8, focus="overall")
    drawn = pd.concat(draw(seed=seed) for seed in range(60))
    assert (drawn["shop"] == "large").mean() == pytest.approx(0.5, abs=0.05)


def test_with_every_row_seen_cant_tell_leaves_just_what_those_rows_could_be(model):
    labels = ["bad"] * 10 + ["ok"] * 4 + ["good"] * 2 + ["Can't tell", "can’t tell"] * 2
    file = POSTS[:20].assign(truth=labels)
    shares = model.quantify(file, audit=filled(model.audit(file, total=20)), census=True)
    np.testing.assert_allclose(shares["low"], [0.5, 0.2, 0.1])
    np.testing.assert_allclose(shares["high"], [0.7, 0.4, 0.3])
    assert "4 more rows are labelled “can't tell”, 20%" in notes(shares)
    assert shares.attrs["labels_needed"] is None and "decide some" in notes(shares)


def test_cant_tell_on_one_labels_rows_keeps_the_truth_inside_and_skipping_does_not(model):
    sheet = filled(model.audit(POSTS, total=500))
    hard = (sheet["label"] == "ok") & (sheet.index % 2 == 0)
    told, skipped = (
        model.quantify(POSTS, audit=sheet.assign(label=sheet["label"].mask(hard, cell)))
        for cell in ("can't tell", "")
    )
    assert skipped["high"][1] < (POSTS["truth"] == "ok").mean() < told["high"][1]
    scored = model.evaluate(sheet.assign(llm="ok", label=sheet["label"].mask(hard, "can't tell")))
    assert scored["accuracy"].item() == pytest.approx((sheet["label"][~hard] == "ok").mean())


def test_a_random_column_is_the_audit_that_its_sheet_is(run, model):
    sheet = filled(model.audit(POSTS, total=120))
    checked = POSTS["id"].map(sheet.set_index("id")["label"].str.upper())
    # Columns that only mark the sample are no sign of bias.
    file = POSTS.assign(checked=checked.fillna("N/A"), by=np.where(checked.isna(), "", "me"))
    file.assign(sampled=checked.notna()).to_csv("all.csv", index=False)
    for where in (None, "shop!=East"):
        part = f"--where {where}" if where else ""
        shares, said = run(f"quantify all.csv LLM --by shop --audit-column checked {part}")
        expected = model.quantify(POSTS, "shop", audit=sheet, where=where)
        np.testing.assert_allclose(shares[FIGURES], expected[FIGURES], atol=1e-6)
        assert (
            "the 120 rows with a label in 'checked' are taken to have been chosen at random" in said
        )
        assert "don't look" not in said
    assert (
        "must differ from --predicted"
        in run("quantify all.csv LLM --audit-column llm", fails=True)[1]
    )
    assert (
        "column 'shop', row 2: the label"
        in run("quantify all.csv LLM --audit-column shop", True)[1]
    )


@pytest.mark.parametrize(
    ("chosen", "by", "doubt", "basis"),
    [
        ("id < 100", None, "all are among texts 1 to 100 of 1,200", "partly audited"),
        ("shop == 'East'", "shop", "all have shop=east", "not audited"),
        ("shop == 'South' and id % 3 == 0", None, "all have shop=south", "partly audited"),
        ("id % 20 == 0 or (llm == 'bad' and id % 2 == 0)", None, "values of 'llm'", "audit"),
        ("id < 60 or id > 1140", None, "bunched", "audit"),
        ("id % 21 == 0 or shop == 'East'", "shop", "some groups have far more", "audit"),
    ],
)
def test_a_column_that_is_plainly_not_random_is_warned_of(model, chosen, by, doubt, basis):
    file = POSTS.assign(checked=POSTS["truth"].where(POSTS.eval(chosen))).drop(columns="stars")
    with pytest.warns(UserWarning, match=f"don't look chosen at random: .*{doubt}"):
        shares = model.quantify(file.drop(columns="truth"), by, audit_column="checked")
    assert shares["basis"].iloc[-1] == basis


@pytest.mark.parametrize("labels", [1, 5, 40, 1200])
def test_random_columns_draw_no_warning(model, labels):
    for seed in range(4):
        file = POSTS.assign(checked=POSTS["truth"].sample(labels, random_state=seed))
        with warnings.catch_warnings(action="error", category=UserWarning):
            shares = model.quantify(file.drop(columns="text"), "shop", audit_column="checked")
        assert shares["label"][:3].tolist() == WORDS and set(shares["basis"]) == {"audit"}
