"""Noticing that the `champion` alias was moved by hand, and saying what the move means."""

from contextlib import suppress

from sentiquant.errors import InputError
from sentiquant.pipeline.promotion.record import Holder, model_of
from sentiquant.pipeline.tracking.versions import Version, Versions
from sentiquant.scales import is_same_scale


def is_unrecorded(seen: Holder | None, now: Holder | None, recorded: Holder | None) -> bool:
    """Whether the record lacks a move from the champion that was last seen to the present one."""
    if now == recorded:
        return False
    to_a_copy = model_of(now) == model_of(seen)
    # Other numbers don't count, as the record may have those of another registry.
    return to_a_copy or model_of(now) != model_of(recorded)


def remark(versions: Versions, name: str, last: Holder, now: Version | None) -> str | None:
    """What a user may not know about a move: a deletion, a copy or a change of scale."""
    before = versions.with_model(name, last.model, last.number)
    if not now:
        if before and last.number in (None, before.number):
            return None
        return f"version {last.number} was deleted" if last.number else "its version was deleted"
    if now.model == last.model:
        if last.number in (None, now.number):
            return None
        return f"version {now.number} is the same model as version {last.number}"
    if before:
        with suppress(InputError):  # a version that can't be loaded says so when it is used
            old, new = versions.scale(before), versions.scale(now)
            if not is_same_scale(old, new):
                return (
                    f"version {now.number} answers on the scale {new}, but version "
                    f"{before.number} answered on {old}, so their answers don't compare"
                )
    return None
