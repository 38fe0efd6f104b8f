"""Every refusal that wallscan can give. The message says what was wrong and what to do."""

from typing import ClassVar


class WallscanError(Exception):
    """Base of all refusals; ``kind`` is stable and ``status`` is the matching HTTP code."""

    kind: ClassVar[str] = "error"
    title: ClassVar[str] = "Error"
    status: int = 422


class PhotoTooLargeError(WallscanError):
    kind, title, status = "photo-too-large", "Photo too large", 413


class UnsupportedFormatError(WallscanError):
    kind, title, status = "unsupported-format", "Not a photo format that wallscan reads", 415


class DamagedPhotoError(WallscanError):
    kind, title = "damaged-photo", "Damaged photo"


class PhotoTooSmallError(WallscanError):
    kind, title = "photo-too-small", "Photo too small to judge"


class BadOptionError(WallscanError):
    kind, title = "bad-option", "Bad option"


class ScaleConflictError(WallscanError):
    kind, title = "scale-conflict", "Two scales disagree"


class BadReviewError(WallscanError):
    kind, title = "bad-review", "The review cannot be applied"


class UnknownModelError(WallscanError):
    kind, title, status = "unknown-model", "Unknown model", 404


class BadModelError(WallscanError):
    kind, title = "bad-model", "A model folder failed its check"


class BadDatasetError(WallscanError):
    kind, title = "bad-dataset", "The labelled photos cannot be used"


class BadUploadError(WallscanError):
    kind, title = "bad-upload", "The request holds no photo that can be read"


class SlowUploadError(WallscanError):
    kind, title, status = "slow-upload", "Upload too slow", 408


class BadKeyError(WallscanError):
    kind, title, status = "bad-key", "API key missing or wrong", 401


class BusyError(WallscanError):
    kind, title, status = "busy", "The service is full", 503

    def __init__(self, retry_after_s: int) -> None:
        super().__init__(f"The service has as many photos as it can hold. Send this one again in {retry_after_s} s.")
        self.retry_after_s = retry_after_s


class BadSettingError(WallscanError):
    kind, title = "bad-setting", "Bad setting"


class SurveyError(WallscanError):
    kind, title, status = "survey", "The survey cannot go on", 409


class SurveysOffError(WallscanError):
    kind, title, status = "surveys-off", "This service keeps no surveys", 404


class NotFoundError(WallscanError):
    kind, title, status = "not-found", "Not Found", 404


class BadPathError(WallscanError):
    kind, title = "bad-path", "Bad id or path"


class StaleReviewError(WallscanError):
    kind, title, status = "stale-review", "The review has changed", 412


class SurveyFullError(WallscanError):
    kind, title, status = "survey-full", "The survey is full", 413


class DiskFullError(WallscanError):
    kind, title, status = "disk-full", "The surveys' disk is full", 507


class OtherSiteError(WallscanError):
    kind, title, status = "other-site", "Refused for this host or site", 403
