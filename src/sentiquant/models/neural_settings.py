"""The settings of the neural models. Their estimators and their training loops both read them."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Gt, Lt

from sentiquant.text.encoders.subwords import EncoderName, Subwords
from sentiquant.text.encoders.transformer import Precision

Rate = Annotated[float, Ge(0), Lt(1)]
Count = Annotated[int, Ge(1)]


@dataclass(kw_only=True, eq=False, repr=False)
class LSTMSettings:
    """Two stacked bidirectional layers and a linear output, trained with RMSprop.

    `units` defaults to the length of the longest training text. `dropout` acts before, between and
    after the layers; `recurrent_dropout` inside them, on inputs and recurrent connections. With a
    `patience`, a tenth of the rows decides when to stop, and the best epoch's weights are kept.
    """

    units: Count | None = None
    activation: Literal["softsign", "tanh"] = "softsign"
    dropout: Rate = 0.0
    recurrent_dropout: Rate = 0.0
    learning_rate: Annotated[float, Gt(0)] = 0.001
    batch_size: Count = 32
    epochs: Count = 25
    patience: Count | None = None
    random_state: int = 0


@dataclass(kw_only=True, eq=False, repr=False)
class EncoderSettings:
    """A pretrained encoder under a new output layer, trained with AdamW.

    It trains for `extra_epochs` on the rows of a related dataset, if there are any, and then for
    `epochs` on the task's own. In each part the learning rate warms up, and then falls to zero.
    """

    encoder: EncoderName = Subwords.encoder
    learning_rate: Annotated[float, Gt(0)] = 3e-5
    batch_size: Count = 16
    epochs: Count = 3
    extra_epochs: Count = 1
    weight_decay: Annotated[float, Ge(0)] = 0.01
    freeze_embeddings: bool = True
    precision: Precision = "float32"
    allow_pickle: bool = False
    random_state: int = 0
