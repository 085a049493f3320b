"""An LLM as the teacher: it is paid once, and MLflow says what it was asked and what it cost."""

import json
from pathlib import Path

import pandas as pd
import pytest

from sentiquant.errors import InputError
from tests import workspaces
from tests.llm_server import INPUT_TOKENS, KEY, OUTPUT_TOKENS, by_words
from tests.students.conftest import prepared, student, too_kind
from tests.workspaces import repro, shell

TEXTS = too_kind(120)[["Review"]]


@pytest.fixture
def guidelines(tmp_path):
    (tmp_path / "guidelines.md").write_text("Sarcasm is {negative}.\n")
    return tmp_path / "guidelines.md"


def test_its_answers_prompt_and_cost_are_kept(tmp_path, llm_server, guidelines):
    def answer(call):
        return "Who knows?" if call.text.startswith("the ") else by_words(call)

    llm_server.answer, root = answer, tmp_path / "shop"
    student(root, TEXTS, teacher="llm:tiny", instructions=guidelines, scale=None)
    guidelines.unlink()
    assert llm_server.calls == [] and llm_server.host not in (root / "params.yaml").read_text()
    workspaces.run_stages(root)
    assert sorted(llm_server.texts) == sorted(TEXTS["Review"])

    invalid = set(TEXTS["Review"][TEXTS["Review"].str.startswith("the ")])
    answers = pd.read_parquet(root / "outputs/shop/teacher/answers.parquet")
    assert invalid and set(answers["text"][answers["status"] == "invalid answer"]) == invalid
    rows = prepared(root, "train")
    assert set(rows["text"]) == set(TEXTS["Review"]) - invalid
    assert rows.filter(like="p_").max(axis=1).to_numpy() == pytest.approx(0.8)

    store = workspaces.client(root)
    run = store.get_run(store.get_model_version("shop", "1").run_id)
    tags, metrics = run.data.tags, run.data.metrics
    assert (tags["teacher"], tags["teacher.host"]) == ("llm:tiny", llm_server.host)
    assert (
        tags["teacher.prompt"] == llm_server.calls[0].prompt and "Sarcasm" in tags["teacher.prompt"]
    )
    assert metrics["teacher/input_tokens"] == len(TEXTS) * INPUT_TOKENS
    assert metrics["teacher/output_tokens"] == len(TEXTS) * OUTPUT_TOKENS
    assert metrics["teacher/answered"] == len(rows)
    kept = store.download_artifacts(run.info.run_id, "teacher.json", str(tmp_path))
    assert json.loads(Path(kept).read_bytes())["prompt"] == tags["teacher.prompt"]
    files = [path for path in root.rglob("*") if path.is_file()]
    assert not [path for path in files if KEY.encode() in path.read_bytes()]


def test_past_the_limit_nothing_is_sent_and_the_key_in_params_is_named(tmp_path, llm_server):
    student(root := tmp_path / "shop", TEXTS, teacher="llm:tiny", token_limit=500)
    with pytest.raises(InputError, match=r"(?s)limit is 500 tokens.*tasks\.shop\.teacher"):
        workspaces.run_stages(root, last="teach")
    assert llm_server.calls == []


@pytest.mark.parametrize("key", ["base_url", "api_key"])
def test_a_workspace_cant_name_a_server_or_a_key(tmp_path, llm_server, key):
    student(root := tmp_path / "shop", TEXTS, teacher="llm:tiny")
    workspaces.change(root, f"tasks.shop.teacher.{key}", llm_server.url)
    with pytest.raises(InputError, match=f"teacher.{key}: unknown key"):
        workspaces.run_stages(root, last="teach")


def test_a_sheet_that_audited_an_llm_starts_a_workspace_without_it(tmp_path, llm_server, cli):
    too_kind(60).to_csv(file := tmp_path / "texts.csv", index=False)
    sheet = tmp_path / "sheet.csv"
    cli(
        "audit",
        file,
        "--text",
        "Review",
        "--model",
        "llm:tiny",
        "--scale=1,2,3",
        "--total=40",
        "-o",
        sheet,
    )
    pd.read_csv(sheet).assign(label=lambda rows: rows["Stars"]).to_csv(sheet, index=False)
    with workspaces.without_starting_dvc():
        code, said, _ = cli("init", tmp_path / "shop", "--data", sheet)
    assert code == 0 and "An LLM can't be an experiment" in said and llm_server.calls == []


@pytest.mark.slow
def test_dvc_asks_again_only_for_another_teacher_or_instructions(
    tmp_path, llm_server, guidelines, preloaded
):
    """The score cache is off, as if it had been deleted after each run."""
    TEXTS.to_csv(tmp_path / "texts.csv", index=False)
    options = ["--text", "Review", "--teacher", "llm:tiny", "--instructions", guidelines]
    shell(tmp_path, "sentiquant", "init", "shop", "--data", "texts.csv", *options, "--scale=1,2,3")
    root = tmp_path / "shop"
    workspaces.change(root, "experiments.shop-ridge.trials", 1)

    def asked(*stages):
        llm_server.calls.clear()
        shell(root, "dvc", "repro", *stages)
        return len(llm_server.calls)

    assert asked() == len(TEXTS)

    too_kind(20).to_csv(tmp_path / "people.csv", index=False)
    shell(root, "sentiquant", "add", "../people.csv", "--label", "Stars")
    workspaces.change(root, "experiments.shop-ridge.trials", 2)
    workspaces.change(root, "tasks.shop.teacher.token_limit", 10**6)
    workspaces.change(root, "tasks.shop.teacher.human_weight", 3)
    ran = repro(root)
    assert "train@shop-ridge" in ran and "teach@shop" not in ran

    (root / "outputs/shop/teacher/answers.parquet").unlink()
    assert asked("prepare") == 0

    (root / "data/instructions.txt").write_text("Sarcasm is positive.\n")
    assert asked("prepare") == len(TEXTS)
    workspaces.change(root, "tasks.shop.teacher.model", "llm:large")
    assert asked("prepare") == len(TEXTS)
    workspaces.change(root, "tasks.shop.teacher.model", "llm:tiny")
    assert asked("prepare") == 0
