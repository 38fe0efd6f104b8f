"""The defects, tasks and labels that every layer speaks of, and the one table that describes each defect."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Self

Colour = tuple[int, int, int]
WHITE, INK = (255, 255, 255), (20, 24, 31)


class Term(StrEnum):
    """A word of the API. A later release may add words, so whatever reads an answer must let those pass."""

    @classmethod
    def read(cls, word: object) -> Self:
        """The member of this value, or one made up for a word that this release does not know."""
        if not isinstance(word, str) or word in cls._value2member_map_:
            return cls(word)  # type: ignore[arg-type]
        unknown = str.__new__(cls, word)
        unknown._name_, unknown._value_ = word, word
        return unknown


class Defect(Term):
    CRACK = "crack"
    SPALL = "spall"
    BUGHOLE = "bughole"
    EFFLORESCENCE = "efflorescence"
    RUST = "rust"
    REBAR = "rebar"

    @property
    def traits(self) -> "Traits":
        return TRAITS[self] if self in _KNOWN else _unknown_traits(self)


_KNOWN = frozenset(Defect)  # one of these without a row in the table is an error, and not an unknown defect


class Condition(Term):
    """What is judged of a whole photo, with no outline."""

    PEELING = "peeling"
    GROWTH = "growth"

    @property
    def words(self) -> str:
        return {Condition.PEELING: "peeling paint", Condition.GROWTH: "algae, moss or mould"}.get(self, self.value)


Target = Defect | Condition  # what a photo can be labelled for, and a network marks
TARGETS: tuple[Target, ...] = (*Defect, *Condition)


class Label(Term):
    LONGITUDINAL_CRACK = "longitudinal_crack"  # runs up and down in the upright photo
    TRANSVERSE_CRACK = "transverse_crack"
    DIAGONAL_CRACK = "diagonal_crack"
    SPALL = "spall"
    BUGHOLE = "bughole"
    EFFLORESCENCE = "efflorescence"
    INTACT = "intact"
    UNDETERMINED = "undetermined"  # nothing was found, but the wall could not be seen

    @property
    def defect(self) -> Defect | None:
        """The defect that this label claims, if any."""
        return next((defect for defect in Defect if self.endswith(defect)), None)


class Task(Term):
    CRACK_SPALL = "crack-spall"
    BUGHOLE = "bughole"
    EFFLORESCENCE = "efflorescence"

    @property
    def defects(self) -> tuple[Defect, ...]:
        return tuple(Defect(name) for name in self.split("-"))

    @property
    def labels(self) -> tuple[Label, ...]:
        """The classes that a model of this task tells apart; ``intact`` is last."""
        return (*(label for label in Label if label.defect in self.defects), Label.INTACT)


TASK_DEFECTS = tuple(defect for task in Task for defect in task.defects)  # those that every inspection looks for


class Geometry(StrEnum):
    """How a defect's findings are measured."""

    LINE = "line"  # length along a centre line, and width from the photo
    AREA = "area"  # area and extent of the mask
    VOID = "void"  # the same, but so small that the edge is taken from the photo
    PLACE = "place"  # the outline says where it is, and no size


class RatedBy(Enum):
    """What a defect's rating rests on. The scales are in ``measure.ratings``."""

    WIDTH = auto()
    EXTENT = auto()
    VOID_SHARE = auto()
    DEPOSIT = auto()
    EXPOSED_STEEL = auto()
    NOTHING = auto()


@dataclass(frozen=True)
class Rank:
    """The range of ``severity`` that a defect spans.

    It is halfway up where the greatest width or diameter is ``halfway_mm``; without that, by its share of the photo.
    """

    low: float
    high: float
    halfway_mm: float | None = None


@dataclass(frozen=True, kw_only=True)
class Traits:
    """All that sets one defect apart once it has been found."""

    geometry: Geometry
    rated_by: RatedBy
    rank: Rank
    letter: str  # starts a finding's number
    colour: Colour  # apart from the others in lightness and from blue to yellow, which red-green blindness leaves
    casing: Colour  # sets the colour off any wall
    title: str
    counted: tuple[str, str]  # after "1" and after any other number
    synonyms: str  # a regular expression for the class names that people give it in labelling tools


TRAITS = {
    Defect.CRACK: Traits(
        geometry=Geometry.LINE,
        rated_by=RatedBy.WIDTH,
        rank=Rank(0.4, 1, halfway_mm=2),
        letter="C",
        colour=(214, 31, 105),
        casing=WHITE,
        title="Cracks",
        counted=("crack", "cracks"),
        synonyms=r"crack(s|ed|ing)?|fissures?",
    ),
    Defect.SPALL: Traits(
        geometry=Geometry.AREA,
        rated_by=RatedBy.EXTENT,
        rank=Rank(0.4, 1, halfway_mm=300),
        letter="S",
        colour=(255, 176, 0),
        casing=INK,
        title="Spalls",
        counted=("spall", "spalls"),
        synonyms=r"spall(s|ed|ings?)?",
    ),
    Defect.BUGHOLE: Traits(
        geometry=Geometry.VOID,
        rated_by=RatedBy.VOID_SHARE,
        rank=Rank(0.1, 0.4),
        letter="B",
        colour=(16, 74, 224),
        casing=WHITE,
        title="Bugholes",
        counted=("bughole", "bugholes"),
        synonyms=r"(bug|blow|pin) ?holes?|(surface|air) voids?",
    ),
    Defect.EFFLORESCENCE: Traits(
        geometry=Geometry.AREA,
        rated_by=RatedBy.DEPOSIT,
        rank=Rank(0.1, 0.4),
        letter="E",
        colour=(90, 235, 240),
        casing=INK,
        title="Efflorescence",
        counted=("patch of efflorescence", "patches of efflorescence"),
        synonyms=r"eff?lores?cen[cs]es?|salt deposits?",
    ),
    Defect.RUST: Traits(
        geometry=Geometry.AREA,
        rated_by=RatedBy.NOTHING,  # a stain may come from the bars, or from a bracket above
        rank=Rank(0.2, 0.4),
        letter="R",
        colour=(135, 75, 0),
        casing=WHITE,
        title="Rust",
        counted=("rust stain", "rust stains"),
        synonyms=r"(rust|corrosion)( ?stain(s|ing)?)?",
    ),
    Defect.REBAR: Traits(
        geometry=Geometry.PLACE,
        rated_by=RatedBy.EXPOSED_STEEL,
        rank=Rank(0.9, 1),  # with a crack of 10 mm, so that no hairline outranks it even in a small photo
        letter="X",
        colour=(60, 0, 105),
        casing=WHITE,
        title="Exposed rebar",
        counted=("place with exposed rebar", "places with exposed rebar"),
        synonyms=r"(exposed ?)?(re ?bars?|reinforcement( bars?)?)|exposed (bars?|steel)",
    ),
}


def _unknown_traits(name: str) -> Traits:
    """For a defect that only a later release knows: it is shown and counted, but given no size or rating."""
    return Traits(
        geometry=Geometry.PLACE,
        rated_by=RatedBy.NOTHING,
        rank=Rank(0.1, 0.4),
        letter=name[:2].upper(),
        colour=(128, 128, 128),
        casing=WHITE,
        title=name.capitalize(),
        counted=(f"finding of {name}", f"findings of {name}"),
        synonyms=name,
    )
