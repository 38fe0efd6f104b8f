"""The body of every error answer (RFC 9457)."""

from pydantic import BaseModel, Field

from wallscan.errors import WallscanError

PROBLEM_MEDIA_TYPE = "application/problem+json"
TYPE_PREFIX = "urn:wallscan:problem:"


class Problem(BaseModel):
    type: str = Field(description="Stable; branch on this.", examples=[f"{TYPE_PREFIX}damaged-photo"])
    title: str = Field(examples=["Damaged photo"])
    status: int = Field(examples=[422])
    detail: str = Field(description="The cause and what to do.", examples=["The file is empty. Send the photo again."])

    @classmethod
    def of(cls, error: WallscanError) -> "Problem":
        return cls(type=TYPE_PREFIX + error.kind, title=error.title, status=error.status, detail=str(error))
