"""Calibrate each model, choose its quantifier, and rank the systems, all on held-out scores."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sentiquant.config.schema import BASELINE, Shares, Task
from sentiquant.console import say
from sentiquant.crossval import FOLDS, HeldOut
from sentiquant.data.keys import known_keys
from sentiquant.data.rows import units
from sentiquant.leaderboard import Leaderboard, RowAnswers, ShareAnswers, best_system, save_boards
from sentiquant.metrics.rows import score_rows
from sentiquant.quantify.calibration import Calibration
from sentiquant.quantify.counting import CC, PCC, QUANTIFIERS, TrainingShares
from sentiquant.quantify.validation import Samples, validate_decoding, validate_quantifiers
from sentiquant.scales import OrderedScale
from sentiquant.stages.candidates import Candidate, held_rows, load_candidates
from sentiquant.workspace import Workspace


def run(workspace: Workspace, name: str) -> None:
    params, task = workspace.params, workspace.params.tasks[name]
    rows = pd.read_parquet(workspace.output(name, "data", "train.parquet"))
    keys, folder = params.systems(name), workspace.output(name, "selection")
    candidates = load_candidates(workspace, name, rows)

    shares, share_answers = {}, {}
    if isinstance(task.scale, OrderedScale):
        for system, candidate in candidates.items():
            shares[system] = _Shares(task, task.scale, rows, candidate, params.seed)
            share_answers[system] = shares[system].equip()
    trained_on = known_keys(rows)
    for system, key in keys.items():
        candidates[system].predictor.baseline = candidates[BASELINE].predictor
        candidates[system].predictor.trained_on = trained_on
        candidates[system].held_out[FOLDS].save(rows["id"], folder / "_held_out" / f"{key}.parquet")

    answers = _row_answers(rows, task, candidates)
    boards = [Leaderboard(name, task.metric, {BASELINE: None, **keys}, {"cv": answers})]
    predictors = [candidate.predictor for candidate in candidates.values()]
    if task.shares:
        key = task.shares.over or keys[boards[0].best]
        over, board = params.system_name(key), params.shares_name(name)
        systems = {BASELINE: None, **dict.fromkeys(task.shares.quantifiers, key)}
        boards.append(Leaderboard(board, task.shares.metric, systems, {"cv": share_answers[over]}))
        for system in systems:
            source = shares[BASELINE if system == BASELINE else over]
            quantifier = source.fit(_quantifiers(task.shares)[system])
            predictor = replace(source.predictor, task=board, system=system, answers_shares=True)
            predictors.append(replace(predictor, quantifier=quantifier))

    for predictor in predictors:
        predictor.save(folder / predictor.task / predictor.system)
    save_boards(boards, folder)
    for each in boards:
        verdict = "" if each.beats_baseline else ", but it does not beat the baseline"
        say(f"{each.name}: {each.best} validates best by {each.metric}{verdict}")


def _row_answers(rows: pd.DataFrame, task: Task, candidates: dict[str, Candidate]) -> RowAnswers:
    """On the rows that every system held out. A system that held out more is scored there too."""
    common = np.all([each.held_out[FOLDS].covered for each in candidates.values()], axis=0)
    answers = RowAnswers.of(rows[common], task.scale)

    def add(system: str, candidate: Candidate) -> None:
        def decode(held_out: HeldOut, scores: np.ndarray) -> np.ndarray:
            if not candidate.decode_for:
                return task.scale.decode(scores)
            known = held_rows(task, rows, held_out)
            y, folds = known["y"].to_numpy(), known["fold"].to_numpy()
            return validate_decoding(scores, y, folds, candidate.decode_for)

        own = candidate.held_out[FOLDS]
        compared = common[own.covered]
        answers.add(system, own.seed_scores[:, own.covered], lambda s: decode(own, s)[compared])
        answers.by_scheme[system] = {
            scheme: score_rows(
                task.scale, rows["y"].to_numpy(), decode(held_out, held_out.scores), rows["text"]
            )
            for scheme, held_out in candidate.held_out.items()
            if scheme != FOLDS or not compared.all()
        }
        if calibration := candidate.predictor.calibration:
            answers.probabilities[system] = calibration.probabilities(own.scores[common])

    for system, candidate in candidates.items():
        add(system, candidate)
    return answers


def _quantifiers(shares: Shares) -> dict[str, type[CC]]:
    return {BASELINE: TrainingShares} | {name: QUANTIFIERS[name] for name in shares.quantifiers}


class _Shares:
    """Fits and compares one model's quantifiers, on the task's groups or else on drawn samples."""

    def __init__(
        self, task: Task, scale: OrderedScale, rows: pd.DataFrame, candidate: Candidate, seed: int
    ) -> None:
        self.settings, self.scale = task.shares, scale
        self.predictor, self.decode_for = candidate.predictor, candidate.decode_for
        rows = held_rows(task, rows, candidate.finest)
        self.y, self.folds = rows["y"].to_numpy(), rows["fold"].to_numpy()
        self.scores = candidate.finest.scores[candidate.finest.covered]
        grouped, groups = rows["group"] != "", units(rows, "group")
        spread = min(rows.loc[grouped, "fold"].nunique(), groups[grouped].nunique())
        if task.folds.by == "group" and spread > 1:
            self.unit, self.samples = "groups", Samples.of_groups(groups.where(grouped, ""))
        else:
            self.unit, self.samples = "drawn samples", Samples.drawn(self.y, self.folds, seed)

    def equip(self) -> ShareAnswers:
        """Give the predictor its calibration and its best quantifier; PCC if none are compared."""
        self.predictor.calibration = Calibration(self.decode_for).fit(self.scores, self.y)
        gold = self.samples.true_shares(self.y, len(self.scale))
        answers = ShareAnswers(self.scale, gold, self.samples.sizes, self.unit)
        chosen: type[CC] = TrainingShares if self.predictor.system == BASELINE else PCC
        if self.settings and self.predictor.system != BASELINE:
            quantifiers = _quantifiers(self.settings)
            answers.predicted = validate_quantifiers(
                quantifiers, self.scores, self.y, self.folds, self.samples, self.decode_for
            )
            chosen = quantifiers[best_system(answers, self.settings.metric)]
        self.predictor.quantifier = self.fit(chosen)
        return answers

    def fit(self, quantifier: type[CC]) -> CC:
        if quantifier is TrainingShares:  # of the rows themselves, however samples were drawn
            rows, groups = np.arange(len(self.y)), np.zeros_like(self.y)
        else:
            rows, groups = self.samples.rows, self.samples.sample
        return quantifier().fit(self.predictor.outputs(self.scores)[rows], self.y[rows], groups)
