"""The bundled sample: synthetic tweets and headlines, in the official formats.

Every text is assembled at random from the word lists below. It is hard in the ways that the real
data is: topics differ in their shares, words are negated or used against their sense, labels are
noisy, and a headline can be good for one company and bad for another.

Write it again with `python -m sentiquant.pipeline.semeval.sample data`.
"""

import json
import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

SEED = 2016

_STARTS = "bel cor dra fen gal hul jor kel lum mar nov pry quo ryn sol tav"
_ENDS = "ava ex ion ora ix umo etta yk"
_WORDS = {
    -2: "awful dreadful horrible atrocious disgusting hopeless unbearable vile abysmal rotten",
    -1: "poor slow dull clumsy weak boring flaky overpriced noisy bland messy tiresome",
    0: "new blue usual official local scheduled second weekly plain average open recent",
    1: "good nice solid handy pleasant decent neat friendly quick tidy useful smooth",
    2: "excellent superb brilliant amazing stunning perfect fantastic glorious flawless wonderful",
}
_THINGS = "update show service design launch app trailer menu crowd price sound staff tour ending"
_CHATTER = (
    "see you on friday|tickets go on sale tomorrow|heading there after work|my sister asked|"
    "more news at nine|just got home|on the train now|third time this month|anyone else going"
)
_SAYINGS = (
    "the {topic} {thing} is {word}",
    "{topic} has a {word} {thing}",
    "what a {word} {thing} from {topic}",
    "honestly the {thing} at {topic} felt {word}",
)
_EMOTICONS = {-1: [":(", ":/"], 0: ["...", "?"], 1: [":)", ":D", "<3"]}

_RISES = "rises climbs jumps soars improves rebounds surges"
_FALLS = "falls drops slumps plunges weakens slides tumbles"
_WANTED, _UNWANTED = "profit revenue margin dividend output", "debt loss deficit"
_VERDICTS = {0.7: "excellent superb outstanding", 0.35: "strong solid upbeat"}
_VERDICTS |= {-0.35: "weak soft poor", -0.7: "dire dismal disastrous"}
_DUELS = ("wins contract from", "takes market share from", "beats", "wins lawsuit against")
_PERIODS = ("in first quarter", "in second half", "this year", "in Asia", "after review", "")


def write_sample(folder: Path, seed: int = SEED) -> None:
    rng = random.Random(seed)
    folder.mkdir(parents=True, exist_ok=True)

    def write(name: str, lines: Sequence[str]) -> None:
        (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")

    names = _names(rng, 64)
    splits = {"train": (names[:24], 50, 10_000), "test": (names[24:40], 60, 50_000)}
    for split, (topics, size, first_id) in splits.items():
        tweets = list(_tweets(rng, topics, size, first_id))
        if split == "train":  # some repeats, and some of those with another label
            tweets += [(i, t, rng.choice([y, y, -y]), x) for i, t, y, x in rng.sample(tweets, 12)]
        polarity = {-1: "negative", 0: "neutral", 1: "positive"}
        write(f"{split}-A.tsv", [f"{i}\t{polarity[_sign(y)]}\t{x}" for i, _, y, x in tweets])
        write(
            f"{split}-BD.tsv",
            [f"{i}\t{t}\t{polarity[_sign(y)]}\t{x}" for i, t, y, x in tweets if y],
        )
        write(f"{split}-CE.tsv", [f"{i}\t{t}\t{y}\t{x}" for i, t, y, x in tweets])
    for name, side in (("negative", -1), ("positive", 1)):
        write(f"movies-{name}.txt", [_review(rng, side) for _ in range(150)])

    companies = [name.title() + rng.choice(["", "", " & Co.", " Group"]) for name in names[40:]]
    for split, count, first_id in (("train", 330, 1), ("test", 140, 1001)):
        rows = [row for _ in range(count) for row in _headline(rng, companies)]
        records = [
            json.dumps({"id": number, "company": company, "title": title, "sentiment": score})
            for number, (company, title, score) in enumerate(rows, start=first_id)
        ]
        write(f"headlines-{split}.json", ["[", ",\n".join(records), "]"])
    write("news.txt", [_story(rng, companies) for _ in range(1500)])


def _names(rng: random.Random, count: int) -> list[str]:
    return rng.sample([start + end for start in _STARTS.split() for end in _ENDS.split()], count)


def _tweets(
    rng: random.Random, topics: list[str], size: int, first_id: int
) -> Iterator[tuple[int, str, int, str]]:
    for number, topic in enumerate(topics):
        mood = rng.gauss(0.35, 0.65)
        for tweet_id in range(first_id + number * size, first_id + (number + 1) * size):
            feeling = _clip(round(rng.gauss(mood, 0.85)))
            label = _clip(feeling + rng.choice([-1, 1])) if rng.random() < 0.15 else feeling
            yield tweet_id, topic, label, _tweet(rng, topic, feeling)


def _tweet(rng: random.Random, topic: str, feeling: int) -> str:
    parts = [_saying(rng, topic, feeling)]
    if rng.random() < 0.25:
        parts.insert(0, f"the {_pick(rng, _THINGS)} was {_word(rng, rng.randint(-2, 2))} but")
    if rng.random() < 0.5:
        parts.append(rng.choice(_CHATTER.split("|")))
    extras = [
        (
            0.25,
            rng.choice(_EMOTICONS[_sign(feeling) if rng.random() < 0.8 else rng.randint(-1, 1)]),
        ),
        (0.2, f"#{topic}"),
        (0.2, f"@user{rng.randint(1, 99)}"),
        (0.3 if feeling == 0 else 0.1, f"http://example.com/{rng.randint(100, 999)}"),
    ]
    return " ".join(parts + [extra for chance, extra in extras if rng.random() < chance])


def _saying(rng: random.Random, topic: str, feeling: int) -> str:
    if abs(feeling) == 1 and rng.random() < 0.25:
        word = f"not {_word(rng, -feeling)}"
    else:
        word = _word(rng, feeling if rng.random() < 0.8 else _clip(feeling + rng.randint(-2, 2)))
    return rng.choice(_SAYINGS).format(topic=topic, thing=_pick(rng, _THINGS), word=word)


def _review(rng: random.Random, side: int) -> str:
    first, second = (_word(rng, side * rng.choice([0, 1, 2, 2])) for _ in range(2))
    return f"a {first} film with a {second} {_pick(rng, 'plot cast script score finale')} ."


def _headline(rng: random.Random, companies: list[str]) -> list[tuple[str, str, float]]:
    company, rival = rng.sample(companies, 2)
    kind = rng.random()
    if kind < 0.2:
        title, scores = f"{company} {rng.choice(_DUELS)} {rival}", {company: 0.45, rival: -0.4}
    elif kind < 0.55:
        score = rng.choice(list(_VERDICTS))
        mood = "cheer" if score > 0 else "fret"
        title = f"{company} posts {_pick(rng, _VERDICTS[score])} results as investors {mood}"
        title, scores = title if rng.random() < 0.5 else title.split(" as ")[0], {company: score}
    else:
        wanted, rises = rng.random() < 0.7, rng.random() < 0.5
        measure = _pick(rng, _WANTED if wanted else _UNWANTED)
        title = (
            f"{company} {measure} {_pick(rng, _RISES if rises else _FALLS)} {rng.randint(2, 30)}%"
        )
        scores = {company: 0.4 if wanted == rises else -0.4}
    title = f"{title} {rng.choice(_PERIODS)}".strip()
    return [
        (name, title, round(max(-1, min(1, rng.gauss(score, 0.2))), 3))
        for name, score in scores.items()
    ]


def _story(rng: random.Random, companies: list[str]) -> str:
    """Unlabelled news, in which words of one kind keep company, for word vectors to learn from."""
    title = _headline(rng, companies)[0][1]
    kinds = [_RISES, _FALLS, _WANTED, _UNWANTED, *_VERDICTS.values()]
    return f"{title}: {', '.join(rng.choices(rng.choice(kinds).split(), k=6))}"


def _word(rng: random.Random, feeling: int) -> str:
    return _pick(rng, _WORDS[feeling])


def _pick(rng: random.Random, words: str) -> str:
    return rng.choice(words.split())


def _clip(feeling: int) -> int:
    return max(-2, min(2, feeling))


def _sign(feeling: int) -> int:
    return (feeling > 0) - (feeling < 0)


if __name__ == "__main__":
    write_sample(Path(sys.argv[1]))
