"""Which words could be what a text is about."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import compress

import numpy as np
from stop_words import AVAILABLE_LANGUAGES, get_stop_words

from sentiquant.analysis.themes.encoder import Encoder
from sentiquant.analysis.themes.words import Words, stem
from sentiquant.text.stop_words import stop_words

# These say how someone feels, or nothing, and a theme is what they feel it about.
_NO_SUBJECT = """
amazing awesome awful bad best better brilliant disappointed disappointing excellent fantastic fine
good great happy hate horrible love lovely nice ok okay poor ridiculous suck superb terrible
unacceptable unhappy wonderful worse worst appreciate glad hope recommend thank thx
aren came couldn did didn does doesn doing don going gonna got guys hadn hasn haven im isn just know
let like ll lol make really said say shouldn thing think ve want wasn went weren won wouldn yeah yes
absolutely actually certainly definately definitely extremely highly soon totally
amp etc http https rt www
"""
_SUBJECTS_AMONG_STOP_WORDS = {"bill", "call", "fire", "interest", "system"}
_WORD = re.compile(r"[^\W\d_][^\d_]*")
# One letter or character; or Japanese with hiragana, which is a particle or a verb.
_GRAMMAR = re.compile(".|.*[\u3040-\u309f].*")
_NEAR_NO_SUBJECT, _NEAR_THE_WHOLE = 0.7, 0.5  # cosines
_NAMES_OF_THE_WHOLE, _FEWEST_WORDS = 5, 200
_SPOKEN = 0.06  # a language's stop words are at least this share of the words, if it is in use


def could_be_subjects(words: Words) -> np.ndarray:
    """Whether each spelling could name a subject. A stop word of the texts' languages can't."""
    usable = np.array(list(map(_is_a_full_word, words.spellings)), dtype=bool)
    uses = np.bincount(words.ids, minlength=len(usable))
    stopped = np.zeros_like(usable)
    for is_own in _stop_words_of_other_languages(words):
        if uses[usable & is_own].sum() >= _SPOKEN * uses.sum():
            stopped |= is_own
    return usable & ~stopped


def say_too_little(
    phrases: list[str], stems: list[frozenset[str]], mean: np.ndarray, encoder: Encoder
) -> np.ndarray:
    """Which phrases have a bare opinion in any language, or only name what all the texts are about.

    `mean` is the texts' mean vector. The words nearest to it are such as "flight" and "airline".
    """
    words = {own: phrase for phrase, own in zip(phrases, stems, strict=True) if len(own) == 1}
    if not words:
        return np.zeros(len(phrases), dtype=bool)
    vectors, no_subjects = map(encoder.vectors, (list(words.values()), _NO_SUBJECT.split()))
    centre = np.vstack([vectors, no_subjects]).mean(axis=0)
    vectors, no_subjects = _unit(vectors - centre), _unit(no_subjects - centre)
    is_an_opinion = (vectors @ no_subjects.T).max(axis=1) >= _NEAR_NO_SUBJECT
    opinions = frozenset().union(*compress(words, is_an_opinion))

    catch_alls = set()
    if len(words) >= _FEWEST_WORDS:  # among a few, those nearest to the mean are the themes
        whole = vectors[np.argsort(-vectors @ mean)[:_NAMES_OF_THE_WHOLE]].mean(axis=0)
        catch_alls = set(compress(words, vectors @ _unit(whole) >= _NEAR_THE_WHOLE))
    return np.array([own in catch_alls or bool(own & opinions) for own in stems], dtype=bool)


def is_english(words: Words) -> bool:
    """Whether English has more of the stop words than any other language, and has enough."""
    uses = np.bincount(words.ids, minlength=len(words.spellings))
    uses *= np.array([bool(_WORD.fullmatch(each)) for each in words.spellings], dtype=bool)
    english = uses[_are_among(words, _english_spellings())].sum()
    others = (uses[is_own].sum() for is_own in _stop_words_of_other_languages(words))
    return bool(english >= max(_SPOKEN * uses.sum(), *others))


def _stop_words_of_other_languages(words: Words) -> Iterator[np.ndarray]:
    for language in set(AVAILABLE_LANGUAGES) - {"english"}:
        yield _are_among(words, set(get_stop_words(language)))


def _are_among(words: Words, listed: set[str]) -> np.ndarray:
    return np.array([word in listed for word in words.spellings], dtype=bool)


def _is_a_full_word(spelling: str) -> bool:
    is_a_word = _WORD.fullmatch(spelling) and not _GRAMMAR.fullmatch(spelling)
    return bool(is_a_word) and stem(spelling) not in _english_stems()


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)


@cache
def _english_stems() -> set[str]:
    return set(map(stem, _english_spellings()))


def _english_spellings() -> set[str]:
    usual = set(stop_words(with_negations=True)) - _SUBJECTS_AMONG_STOP_WORDS
    return usual | set(_NO_SUBJECT.split())
