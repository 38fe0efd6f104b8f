"""The defects, tasks and labels that every layer speaks of."""

from enum import StrEnum


class Defect(StrEnum):
    CRACK = "crack"
    SPALL = "spall"
    BUGHOLE = "bughole"
    EFFLORESCENCE = "efflorescence"


class Label(StrEnum):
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


class Task(StrEnum):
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
