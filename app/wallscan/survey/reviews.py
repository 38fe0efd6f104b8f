"""A survey's reviews. Each follows its photo to a new name and through an edit of its EXIF, and the newest counts."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from wallscan.errors import SurveyError
from wallscan.schema.review import Review
from wallscan.schema.stored import PhotoSummary
from wallscan.survey.folder import REVIEWS, SKIMS_KEPT, Stamp, SurveyFolder, as_json, read_record, stamps, stored_name

FORMER_PICTURE = ".picture"  # after a checksum: holds the `picture` of a file that is no longer in the survey
SUPERSEDED = ".superseded"


class _File(NamedTuple):
    modified_ns: int
    path: str
    sha256: str | None = None
    checked: bool = False


@lru_cache(maxsize=SKIMS_KEPT)
def _skim(stamp: Stamp) -> _File:
    """A damaged file is taken to be about the photo of its name."""
    with suppress(SurveyError):
        if review := read_record(Review, Path(stamp.path)):
            return _File(stamp.modified_ns, stamp.path, review.photo_sha256, review.checked)
    return _File(stamp.modified_ns, stamp.path)


class Reviews:
    """The review files as they are when this is made."""

    def __init__(self, folder: SurveyFolder, photos: Mapping[str, PhotoSummary]) -> None:
        self._folder, self._photos = folder, photos
        self.stamps = sorted(stamps(folder.out / REVIEWS, ".json"))
        self._pictures = {photo.sha256: photo.picture or photo.sha256 for photo in photos.values()}
        self._own: dict[str, _File] = {}
        self._strays: defaultdict[str | None, list[_File]] = defaultdict(list)  # by picture
        names, start = {stored_name(name, ".json"): name for name in photos}, len(str(folder.out / REVIEWS)) + 1
        for file in map(_skim, self.stamps):
            name = names.get(file.path[start:].replace(os.sep, "/"))
            picture = file.sha256 and self._picture(file.sha256)
            if name is not None and picture in (None, self._pictures[photos[name].sha256]):
                self._own[name] = file
            elif picture:
                self._strays[picture].append(file)

    def __contains__(self, name: str) -> bool:
        return self._newest(name) is not None

    def is_checked(self, name: str) -> bool:
        return bool((file := self._newest(name)) and file.checked)

    def get(self, name: str) -> Review | None:
        review = read_record(Review, Path(file.path)) if (file := self._newest(name)) else None
        return review and review.model_copy(update={"photo_sha256": self._photos[name].sha256})

    def save(self, name: str, review: Review) -> None:
        """No file is lost but the photo's own earlier review."""
        path, photo = self._folder.review_path(name), self._photos[name]
        picture = self._pictures[photo.sha256]
        with self._folder.changing():
            strays = [Path(file.path) for file in self._strays.get(picture, []) if picture]
            if path.is_file() and (name not in self._own or not _is_readable(path)):
                path.rename(path.with_suffix(f".{hashlib.sha256(path.read_bytes()).hexdigest()[:8]}.json"))
            self._folder.write({path: as_json(review.model_copy(update={"photo_sha256": photo.sha256}))})
            # A copy of the folder may not keep the files' dates, so those that no photo needs are set aside.
            if sum(self._pictures[each.sha256] == picture for each in self._photos.values()) == 1:
                for stray in strays:
                    stray.replace(stray.with_suffix(SUPERSEDED))

    def count_unused(self) -> int:
        return len(self._strays.keys() - set(self._pictures.values()))

    def _newest(self, name: str) -> _File | None:
        own = [self._own[name]] if name in self._own else []
        strays = self._strays.get(self._pictures[self._photos[name].sha256], [])
        return max(own + strays, key=lambda file: file.modified_ns, default=None)

    def _picture(self, sha256: str) -> str | None:
        if sha256 in self._pictures:
            return self._pictures[sha256]
        with suppress(OSError):
            return self._folder.alignment_path(sha256, FORMER_PICTURE).read_text()
        return sha256


def _is_readable(path: Path) -> bool:
    with suppress(SurveyError):
        return read_record(Review, path) is not None
    return False
