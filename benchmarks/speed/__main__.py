"""`make speed [ONLY="linear study"]`: writes benchmarks/speed.json and its table."""

import importlib
import sys
import tempfile
from pathlib import Path

from benchmarks.publishing import BENCHMARKS, fill, machine, table
from sentiquant.storage import read_json, write_json

PARTS = (
    *("linear", "encoder", "study", "shares", "workers", "lstm", "shortcuts", "small", "large"),
    *("off_the_shelf", "llm"),
)
PEERS = {
    "linear": "The same model as a scikit-learn pipeline",
    "lexicon": "VADER",
    "awkward": "The same rows without four awkward ones",
    "encoder": "`transformers.pipeline`",
    "encoder_batched": "The same, in batches of 32",
    "encoder_float32": "`transformers.pipeline`",
    "encoder_avx2": "The same model in 32 bits",
    "off_the_shelf_avx2": "The same model in 32 bits",
    "second_run": "The first `quantify` of the file",
    "sample": "The time that `quantify` estimates for all the rows",
    "llm": "A plain loop over the same requests",
    "study": "`Pipeline` and `cross_val_score`",
    "shares": "QuaPy's bootstrap",
    "workers": "One worker",
    "lstm_tanh": "`torch.nn.LSTM`",
    "lstm_softsign_dropout": "`torch.nn.LSTM`",
    "lstm_gradient": "The same cell under autograd",
    "onednn": "torch's own linear layers",
    "first_token": "Finishing every token",
    "reading": "`pandas.read_csv` in chunks",
    "end_to_end": "pandas, and the same model as a scikit-learn pipeline",
    "small_quantify": "The same script",
    "fan_out": "The CPU time of the command and its workers together",
}
AGREEMENT = {
    "fan_out": "no process held over {gigabytes:g} GB",
    "linear": "{predictions_that_differ} predictions differ from the peer's",
    "study": "scores differ by at most {largest_score_difference:.1g}",
    "encoder": "`macro_recall` is {macro_recall:.3f}, and the peer's is {peer_macro_recall:.3f}",
    "off_the_shelf_avx2": "`macro_recall` is {macro_recall:.3f} against {peer_macro_recall:.3f}",
}


def main(asked: list[str]) -> None:
    if unknown := set(asked) - set(PARTS):
        sys.exit(f"error: there is no {', '.join(unknown)}. ONLY takes: {' '.join(PARTS)}.")
    path = BENCHMARKS / "speed.json"
    with tempfile.TemporaryDirectory() as scratch:
        for part in asked or PARTS:
            measured = importlib.import_module(f"benchmarks.speed.{part}").measure(Path(scratch))
            print(measured, flush=True)
            found = read_json(path) | measured
            write_json({name: found[name] for name in PEERS if name in found}, path)
    fill("docs/results/performance.md", "speed", _describe(read_json(path)))


def _describe(found: dict) -> str:
    header = ["Name", "Peer", "Times its speed", "Seconds", "The peer's seconds"]
    rows = [
        [f"`{name}`", PEERS[name], f"**{line['ratio']:,.4g}**"]
        + [f"{line[key]:.3g}" for key in ("seconds", "peer_seconds")]
        for name, line in found.items()
    ]
    notes = [
        f"In `{name}`, {note.format_map(found[name])}."
        for name, note in AGREEMENT.items()
        if name in found
    ]
    if missing := [f"`{name}`" for name in PEERS if name not in found]:
        notes.append(f"Not measured yet: {', '.join(missing)}.")
    return f"{table(header, rows)}\n\nOn {machine()}. {' '.join(notes)}"


if __name__ == "__main__":
    main(sys.argv[1:])
