"""Say in a few words why pydantic refused a record."""

from typing import NamedTuple

from pydantic import ValidationError

MAX_PLACE_CHARACTERS = 120


class Fault(NamedTuple):
    place: str  # such as ``results.0.answer``; empty for the record as a whole
    cause: str

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.place else self.cause


def first_fault(error: ValidationError, *within: object) -> Fault:
    fault = error.errors(include_input=False)[0]
    place = ".".join(map(str, (*within, *fault["loc"])))
    return Fault(place[:MAX_PLACE_CHARACTERS], fault["msg"].removeprefix("Value error, ").removesuffix("."))
