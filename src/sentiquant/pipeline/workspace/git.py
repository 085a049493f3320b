"""Asking git for the commit, the user and whether files have changed."""

import getpass
import subprocess
from pathlib import Path


def commit(folder: Path) -> str:
    return _ask(folder, "rev-parse", "--verify", "HEAD") or "none"


def is_dirty(folder: Path) -> bool:
    """Whether tracked files differ from the commit, leaving out those that a run itself writes."""
    own = [":(exclude)*dvc.lock", ":(exclude)*promotions.json"]
    return bool(_ask(folder, "status", "--porcelain", "--untracked-files=no", "--", ":/", *own))


def user(folder: Path) -> str:
    return _ask(folder, "config", "user.name") or getpass.getuser()


def knows_user(folder: Path) -> bool:
    return bool(_ask(folder, "var", "GIT_COMMITTER_IDENT"))


def _ask(folder: Path, *arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
    return done.stdout.strip() if done.returncode == 0 else ""
