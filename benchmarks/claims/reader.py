"""Reads an opening sentence by sentence, as a person would, and holds each to the truth.

A sentence that no pattern knows is an error, so no claim goes unjudged.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from benchmarks.claims.stories import NETS
from benchmarks.claims.truth import ALL, Groups, Truth, group_in, months_in, sign, theme_gap
from tests.reports import opening

_WAYS = {"up": 1, "rose": 1, "rise": 1, "high": 1, "down": -1, "fell": -1, "fall": -1, "low": -1}
_PIECES = {
    "FIGURE": r"(?:about )?[−+]?\d+",
    "DATED": r"(?:about )?[−+]?\d+ \(([^)]+)\)",
    "MONTHS": r"\(([^)]+)\)",
    "SHARE": r"<?\d+%",
    "SHOP": r"(Shop \d)",
    "WAY": f"({'|'.join(_WAYS)})",
    "THEME": r"(?:[Cc]omplaints about |[Uu]nhappy texts that mention )?“([^”]+)”",
}
_IN_LINE = "That doesn't clearly stand out from the other complaints"
# These define a term, describe the file, or decline to make a claim.
_NO_CLAIM = f"""{_IN_LINE}
The net score is the share of .*
Across .* texts, the net score is FIGURE
That is SHARE “positive” minus SHARE “negative”(, before rounding)?
Later months have too few different texts to go by
The net score shows no clear rise or fall .*
All the texts together show no clear change
No change within the groups is clear
The figures (can't tell whether|count the rows' own labels|are corrected by an audit).*
By group, no group clearly does worst over the whole time
Groups with under 30 texts are not ranked
No one theme stands out in .*
No theme clearly draws more complaints for .*
(THEME|Praise of .*|Happy texts that mention .*) turned up most often, in SHARE of all texts
Th(ese|ose) shares are uncorrected.*
Such rows all count in the figures, but as one piece of evidence""".splitlines()


class Change(NamedTuple):
    groups: Groups
    before: slice
    after: slice
    way: int


def sentences_of(page: str) -> list[tuple[str, str]]:
    """Each sentence of a report's opening, with its paragraph's topic."""
    return [
        (topic, sentence)
        for topic, text in opening(page).items()
        for sentence in text.removesuffix(".").split(". ")
    ]


_PATTERNS: dict[str, Callable[..., bool]] = {}


def _claim(pattern: str) -> Callable:
    return lambda judge: _PATTERNS.setdefault(pattern, judge)


class Reader:
    """Each method judges one kind of sentence, and remembers what later ones may refer to."""

    def __init__(self, truth: Truth, sentences: list[tuple[str, str]]) -> None:
        self.truth = truth
        self.changes: list[Change] = []  # as they are told
        self.told: dict[str, object] = {}
        self.interval_holds = False
        self._start = self._now = ALL
        about_themes = " ".join(text for topic, text in sentences if topic == "About what")
        self._is_in_line = _IN_LINE in about_themes.partition("are more common")[0]
        self.false = [sentence for _, sentence in sentences if not self._is_true(sentence)]

    def _is_true(self, sentence: str) -> bool:
        for pattern, judge in [*_PATTERNS.items(), *((each, None) for each in _NO_CLAIM)]:
            if found := re.fullmatch(
                re.sub("|".join(_PIECES), lambda m: _PIECES[m[0]], pattern), sentence
            ):
                return bool(judge(self, *found.groups())) if judge else True
        raise ValueError(f"No pattern knows the sentence: {sentence}")

    def _changed(self, groups: Groups, before: slice, after: slice, way: int) -> bool:
        self.changes.append(Change(groups, before, after, way))
        thin = self.truth.population.thin_months
        if any(x.start in thin or x.stop - 1 in thin for x in (before, after)):
            self.told["thin"] = True
        return sign(self.truth.net(groups, after) - self.truth.net(groups, before)) == way

    def _meant(self, way: str, groups: Groups | None = None) -> Change:
        """The change that "the fall" refers to: the last one that was told."""
        told = [x for x in self.changes if x.way == _WAYS[way] and groups in (None, x.groups)]
        return told[-1]

    @_claim("The net score is now DATED(?:, WAY from DATED)?")
    def now(self, now: str, way: str | None, start: str | None) -> bool:
        self._now = months_in(now)
        return not way or (
            self.started(start) and self._changed(ALL, self._start, self._now, _WAYS[way])
        )

    @_claim("It started at DATED")
    def started(self, start: str) -> bool:
        self._start = months_in(start)
        return True

    @_claim("That is its WAYest yet")
    def record(self, way: str) -> bool:
        earlier = self.truth.by_month(ALL)[: self._now.start]
        return all(sign(self.truth.net(ALL, self._now) - each) != -_WAYS[way] for each in earlier)

    @_claim("On the way, it WAY to a (?:low|high) of DATED, and then (?:rose|fell)")
    def turn(self, way: str, turn: str) -> bool:
        self.told["turn"], months = _WAYS[way], months_in(turn)
        there = self._changed(ALL, self._start, months, _WAYS[way])
        return self._changed(ALL, months, self._now, -_WAYS[way]) and there

    @_claim("Its latest move was a WAY, from DATED to DATED")
    def latest(self, way: str, before: str, after: str) -> bool:
        groups = self.changes[-1].groups if self.changes else ALL
        return self._changed(groups, months_in(before), months_in(after), _WAYS[way])

    @_claim("For SHOP, the net score WAY from DATED to DATED")
    def of_a_group(self, shop: str, way: str, before: str, after: str) -> bool:
        self.told["group"] = group_in(shop)
        return self._changed([group_in(shop)], months_in(before), months_in(after), _WAYS[way])

    @_claim("It then WAY to DATED")
    def then(self, way: str, after: str) -> bool:
        last = self.changes[-1]
        return self._changed(last.groups, last.after, months_in(after), _WAYS[way])

    @_claim(r"(\d|One) other groups? changed too")
    def others_changed(self, count: str) -> bool:
        return sum(sign(np.ptp(self.truth.by_month([x]))) for x in self.truth.groups) > int(
            count.replace("One", "1")
        )

    @_claim("The WAY came little by little")
    def gradual(self, way: str) -> bool:
        return not self._is_one_step(self._meant(way))

    @_claim(r"The (?:largest step )?WAY came (?:in|between) (\w+ \d+)(?: and (\w+ \d+))?")
    def step(self, way: str, earliest: str, latest: str | None) -> bool:
        change, months = self._meant(way), months_in(f"{earliest} to {latest or earliest}")
        month = 1 + np.argmax(change.way * np.diff(self.truth.by_month(change.groups)))
        return self._is_one_step(change) and months.start <= month < months.stop

    def _is_one_step(self, change: Change) -> bool:
        steps = change.way * np.diff(self.truth.by_month(change.groups))
        return steps.max() > steps.clip(0).sum() / 2

    def _parts(self, way: str) -> np.ndarray:
        """The mix and the change within the groups, each in the direction of the change."""
        change = self._meant(way, ALL)
        return change.way * np.round(self.truth.mix_and_within(change.before, change.after), 9)

    @_claim("(The|Part of the) WAY comes from the mix by group: .*")
    def mix(self, how_much: str, way: str) -> bool:
        self.told["mix"], (mix, within) = True, self._parts(way)
        return mix > 0 and (how_much != "The" or mix > within)

    @_claim("Within the groups, it went the other way")
    def other_way(self) -> bool:
        return self._parts("up" if self.changes[0].way > 0 else "down")[1] < 0

    @_claim("The WAY is (mostly |partly )?a change within the groups(?:, and the mix .*)?")
    def within(self, way: str, how_much: str | None) -> bool:
        self._way_of_the_parts, (mix, within) = way, self._parts(way)
        return within > 0 and (how_much == "partly " or within > mix)

    @_claim("Part of it is the mix by group: .*")
    def partly_mix(self) -> bool:
        return self._parts(self._way_of_the_parts)[0] > 0

    @_claim("The WAY is clear for (.*)")
    def who_moved(self, way: str, who: str) -> bool:
        change = self._meant(way, ALL)
        moves = self.truth.by_group(change.after) - self.truth.by_group(change.before)
        moved = np.flatnonzero(change.way * moves.round(9) > 0)
        if count := re.match(r"(\d) of the", who):
            return int(count[1]) <= len(moved)
        return {group_in(each) for each in re.findall(r"Shop \d", who)} <= set(moved)

    @_claim("By group, SHOP (does|looks) worst over the whole time, at FIGURE")
    def worst(self, shop: str, verb: str) -> bool:
        self._worst, nets = group_in(shop), self.truth.by_group()
        return verb == "looks" or all(
            sign(nets[x] - nets[self._worst]) > 0 for x in self.truth.others(self._worst)
        )

    @_claim("The figures can't tell it from (.*)")
    def ties(self, others: str) -> bool:
        """If they are named, the worst must be among them."""
        nets = self.truth.by_group()
        named = [self._worst, *map(group_in, re.findall(r"Shop \d", others))]
        return len(named) == 1 or sign(nets[named].min() - nets.min()) == 0

    @_claim("SHOP does best, at FIGURE")
    def best(self, shop: str) -> bool:
        best, nets = group_in(shop), self.truth.by_group()
        return all(sign(nets[best] - nets[x]) > 0 for x in self.truth.others(best))

    @_claim("(?:SHOP, at FIGURE,|It clearly) differs from SHOP, at FIGURE")
    def gap(self, worse: str | None, better: str) -> bool:
        nets = self.truth.by_group()
        return sign(nets[group_in(better)] - nets[group_in(worse) if worse else self._worst]) > 0

    def _shares_around(self, way: str, shop: str | None) -> tuple[np.ndarray, np.ndarray]:
        change = self._meant(way, [group_in(shop)] if shop else ALL)
        return tuple(self.truth.shares(change.groups, x) for x in (change.after, change.before))

    @_claim("With the WAY(?: for SHOP)?, THEME WAY from SHARE to SHARE of the texts")
    def theme_moved(self, change: str, shop: str | None, theme: str, way: str) -> bool:
        """To be singled out, a theme must have moved more than complaints as a whole."""
        self._sides = self._shares_around(change, shop)
        self.told["theme"] = theme
        moved, by_more = theme_gap(*self._sides, theme)
        return moved == _WAYS[way] and (self._is_in_line or by_more == _WAYS[way])

    @_claim("THEME WAY too, from SHARE to SHARE")
    def next_theme_moved(self, theme: str, way: str) -> bool:
        return theme_gap(*self._sides, theme)[0] == _WAYS[way]

    @_claim("(?:For SHOP, )?THEME rose from SHARE of the texts MONTHS to SHARE MONTHS")
    def surge(self, shop: str | None, theme: str, before: str, after: str) -> bool:
        groups = [group_in(shop)] if shop else ALL
        self.told |= {"theme": theme, "group": group_in(shop) if shop else None}
        self.changes.append(Change(groups, months_in(before), months_in(after), -1))
        sides = (self.truth.shares(groups, months_in(each)) for each in (after, before))
        return theme_gap(*sides, theme) == (1, 1)

    @_claim("THEME are more common for Shop .: .*")
    @_claim("The same goes for THEME: .*")
    def theme_of_the_worst(self, theme: str) -> bool:
        own, rest = (self.truth.shares(x) for x in ([self._worst], self.truth.others(self._worst)))
        return theme_gap(own, rest, theme)[0] > 0

    @_claim(r"The net score (?:now|overall) is likely between (\S+) and (\S+)")
    def interval(self, low: str, high: str) -> bool:
        """It is meant to miss one time in ten, so it is counted apart."""
        low, high = (int(each.replace("−", "-")) for each in (low, high))
        self.interval_holds = low <= round(100 * self.truth.shares(ALL, self._now) @ NETS) <= high
        return True

    @_claim("One text has (.*) copies, .*")
    def copies(self, count: str) -> bool:
        self.told["copies"] = True
        return int(count.replace(",", "")) >= self.truth.population.copies > 0
