"""The parts of a chat completion that are read. A server may leave out most of them."""

from pydantic import BaseModel, Field


class Alternative(BaseModel):
    token: str
    logprob: float | None = None  # some servers write null for minus infinity


class Token(Alternative):
    top_logprobs: list[Alternative] | None = None


class _Logprobs(BaseModel):
    content: list[Token] | None = None


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _Counts(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Reply(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    usage: _Counts | None = None

    @property
    def text(self) -> str:
        content = self.choices[0].message.content or ""
        return content if isinstance(content, str) else "".join(part.text for part in content)

    @property
    def tokens(self) -> list[Token]:
        logprobs = self.choices[0].logprobs
        return (logprobs and logprobs.content) or []

    @property
    def is_a_refusal(self) -> bool:
        choice = self.choices[0]
        return bool(choice.message.refusal) or choice.finish_reason in ("content_filter", "refusal")

    @property
    def was_cut_off(self) -> bool:
        return self.choices[0].finish_reason == "length"
