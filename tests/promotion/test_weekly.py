"""The weekly job of docs/how-to/promotion.md, run as it is printed."""

import re

import pytest

from tests import workspaces


@pytest.mark.slow
@pytest.mark.usefixtures("preloaded")
def test_the_weekly_job_and_its_exit_codes(shop):
    page = (workspaces.ROOT / "docs/how-to/promotion.md").read_text()
    script = re.search(r"```sh\n(#!/bin/sh.*?)```", page, re.S)[1]
    inbox = shop.parent

    def week(labelled, gate, new):
        for name, table in {"labelled": labelled, "gate": gate, "new": new}.items():
            table.to_csv(inbox / f"{name}.csv", index=False)
        return workspaces.shell(shop, "sh", "-c", script, "weekly", "shop", inbox, check=False)

    labelled, gate, new = (workspaces.reviews(240, seed) for seed in (7, 8, 9))
    assert week(labelled.assign(Stars="many"), gate, new).returncode == 2

    promoted = week(labelled, gate, new)  # over an underfitted champion
    assert promoted.returncode == 0 and "Promoted: shop/4" in promoted.stdout
    assert "shop/4" in (inbox / "report.html").read_text()

    (inbox / "report.html").unlink()
    kept = week(workspaces.reviews(12, seed=10), gate, new)
    assert kept.returncode == 1 and "Refused" in kept.stdout
    assert "shop/4" in (inbox / "report.html").read_text()

    workspaces.change(shop, "experiments.shop-svm.model", "unknown")
    assert week(labelled, gate, new).returncode == 3
