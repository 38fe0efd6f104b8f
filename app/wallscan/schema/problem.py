"""The body of every error answer (RFC 9457), and in a few words why pydantic refused a record."""

from typing import NamedTuple

from pydantic import BaseModel, Field, ValidationError

from wallscan.errors import WallscanError

PROBLEM_MEDIA_TYPE = "application/problem+json"
TYPE_PREFIX = "urn:wallscan:problem:"

MAX_PLACE_CHARACTERS = 120


class Problem(BaseModel):
    type: str = Field(description="Stable; branch on this.", examples=[f"{TYPE_PREFIX}damaged-photo"])
    title: str = Field(examples=["Damaged photo"])
    status: int = Field(examples=[422])
    detail: str = Field(description="The cause and what to do.", examples=["The file is empty. Send the photo again."])

    @classmethod
    def of(cls, error: WallscanError) -> "Problem":
        return cls(type=TYPE_PREFIX + error.kind, title=error.title, status=error.status, detail=str(error))


class Fault(NamedTuple):
    place: str  # such as ``results.0.answer``; empty for the record as a whole
    cause: str

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.place else self.cause


def first_fault(error: ValidationError, *within: object) -> Fault:
    fault = error.errors(include_input=False)[0]
    place = ".".join(map(str, (*within, *fault["loc"])))
    return Fault(place[:MAX_PLACE_CHARACTERS], fault["msg"].removeprefix("Value error, ").removesuffix("."))
