"""The errors that users are meant to see."""

import re
import warnings


class InputError(ValueError):
    """Something the user gave cannot be used. The message is one sentence that names the cause."""


class RunError(InputError):
    """A user's own function or optimiser raised an exception, which is this one's cause."""

    def __init__(self, where: str, cause: BaseException | None = None) -> None:
        super().__init__(f"{where}: {type(cause).__name__}: {cause}" if cause else where)
        self.__cause__ = cause


def quote_value(value: object, limit: int = 40) -> str:
    """A user's value as it may stand in a one-line message."""
    if isinstance(value, int) and value.bit_length() > 128:
        return "a number that large"
    text = repr(value)
    return text if len(text) <= limit else text[: limit - 1] + "…"


def strip_control_characters(text: str) -> str:
    """Without the control characters that would act on a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


class Caution(UserWarning):
    """The work goes on, but there is something that its user should know."""


def warn_user(message: str) -> None:
    warnings.warn(message, Caution, stacklevel=2)
