"""Synthetic reviews on four subjects, each of which names its shop."""

import random

import pandas as pd

SUBJECTS = {
    "delivery": "courier parcel delivery tracking doorstep",
    "billing": "invoice refund charge receipt payment",
    "staff": "cashier manager assistant greeting counter",
    "food": "sandwich coffee salad soup pastry",
}
USUAL_STARS = {"delivery": [1, 1, 2], "billing": [2, 3], "staff": [3, 4, 5], "food": [4, 5, 5]}
_FILLER = "today again really quite somehow honestly anyway morning evening visit"


def complaints(count, seed=0, weights=(1, 1, 1, 1), shops=("Zentra Mart", "Borvik"), **columns):
    rng, rows = random.Random(seed), []
    for number in range(count):
        subject, shop = rng.choices(list(SUBJECTS), weights)[0], shops[number % len(shops)]
        words = [*rng.sample(SUBJECTS[subject].split(), 3), *rng.sample(_FILLER.split(), 2)]
        rng.shuffle(words)
        name = rng.choice([shop, shop.split()[0], "#" + shop.replace(" ", "")])
        text = f"{name} the {' and the '.join(words)}"
        rows.append((text, rng.choice(USUAL_STARS[subject]), shop, subject))
    return pd.DataFrame(rows, columns=["text", "stars", "shop", "subject"]).assign(**columns)


def with_more_late_parcels():
    """From March, delivery is four times as common as each other subject."""
    return pd.concat(
        [
            complaints(400, month, (4 if month > 2 else 1, 1, 1, 1), on=f"2024-0{month}-15")
            for month in range(1, 5)
        ],
        ignore_index=True,
    )
