"""An option that takes one value is refused if it is given two."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand

from sentiquant.errors import InputError


class RefusingRepeats(TyperCommand):
    """Typer would keep the last value, and drop the others in silence."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                raise InputError(
                    f"{option.opts[0]} is given {times} times, and takes one value. Keep one, or "
                    "run the command once for each."
                )
        return super().parse_args(ctx, args)
