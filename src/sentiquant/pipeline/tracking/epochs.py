"""The names under which each epoch's figures are logged."""

from sentiquant.pipeline.tracking.views import LOSSES

Epochs = list[dict[str, float]]


def with_shown_losses(epoch: dict[str, float]) -> dict[str, float]:
    """An epoch's figures, plus its losses under names that the UI charts first."""
    return epoch | {shown: epoch[loss] for loss, shown in LOSSES.items() if loss in epoch}


def on_first_fold(epoch: dict[str, float]) -> dict[str, float]:
    return {
        name if name.endswith("_loss") else f"first_fold_{name}": value
        for name, value in epoch.items()
    }


def seeds_together(histories: list[Epochs]) -> Epochs:
    """Merge the seeds' losses by epoch. The names of all but the first seed's get a suffix."""
    longest = max(map(len, histories), default=0)
    epochs: Epochs = [{} for _ in range(longest)]
    for seed, history in enumerate(histories):
        suffix = f"_seed{seed}" if seed else ""
        for merged, losses in zip(epochs, history, strict=False):
            merged |= {name + suffix: loss for name, loss in losses.items()}
    return epochs
