"""The benchmark of claims must be able to call a sentence false."""

import numpy as np
import pytest

from benchmarks.claims.reader import Reader
from benchmarks.claims.stories import Population
from benchmarks.claims.truth import Truth

# Shop 1 is the worse, and both fall by 40 points in April 2023.
NETS = np.array([[0.2] * 3 + [-0.2] * 3, [0.0] * 3 + [-0.4] * 3])
TRUTH = Truth(Population(0, 0.4, np.ones((2, 6)), NETS, turned=np.zeros((2, 6))))
FALL = "The net score is now −30 (April to June 2023), down from +10 (January to March 2023)"


@pytest.mark.parametrize(
    ("sentence", "is_true"),
    [
        ("The fall came in April 2023", True),
        ("The fall came between March 2023 and April 2023", True),
        ("The fall came in May 2023", False),
        ("The fall came little by little", False),
        ("On the way, it fell to a low of −50 (April 2023), and then rose", False),
        ("The fall is a change within the groups, and the mix by group doesn't explain it", True),
        ("The fall comes from the mix by group: Shop 1 went from 9% to 90% of the texts", False),
        ("By group, Shop 1 does worst over the whole time, at −20", True),
        ("By group, Shop 0 does worst over the whole time, at 0", False),
        ("With the fall, complaints about “Lost Luggage” rose from 3% to 5% of the texts", False),
    ],
)
def test_a_sentence_is_held_to_the_population(sentence, is_true):
    assert Reader(TRUTH, [("Now", FALL), ("", sentence)]).false == ([] if is_true else [sentence])


def test_a_sentence_that_it_doesnt_know_is_an_error():
    with pytest.raises(ValueError, match="No pattern knows"):
        Reader(TRUTH, [("Now", "All is well")])
