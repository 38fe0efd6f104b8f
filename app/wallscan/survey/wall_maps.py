"""A survey's groups of overlapping photos, from its stored links, and their maps as reports take them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import groupby
from operator import attrgetter

from wallscan.arrays import RgbImage
from wallscan.errors import SurveyError
from wallscan.measure.plane import frame_of
from wallscan.overlap.layout import Link, Place, lay_out
from wallscan.overlap.mosaic import draw_mosaic
from wallscan.overlap.scales import Scales
from wallscan.overlap.wall_map import WallMap
from wallscan.report.entry import MapEntry
from wallscan.survey.alignment import Aligned, names_by_photo, stored_features, stored_links, without_findings
from wallscan.survey.store import Survey


def grouped_photos(survey: Survey) -> Iterator[tuple[str, list[dict[str, Place]], list[str]]]:
    """Each element with its groups of overlapping photos, by their names, and its separate photos."""
    stored, names = stored_links(survey), names_by_photo(survey)
    in_order = sorted(survey.photos.values(), key=attrgetter("element", "name"))
    for element, photos in groupby(in_order, attrgetter("element")):
        groups = sorted(_groups(survey, names[element], stored[element]), key=min) if element in stored else []
        mapped = {name for group in groups for name in group}
        yield element, groups, [photo.name for photo in photos if photo.name not in mapped]


def carried_scales(survey: Survey, element: str) -> dict[str, Scales]:
    """For each of an element's photos that overlaps others, the scales of its group, by the photos' files."""
    aligned, scales = stored_links(survey).get(element), dict[str, Scales]()
    for group in _groups(survey, names_by_photo(survey)[element], aligned) if aligned else ():
        scales |= dict.fromkeys(group, Scales({survey.photos[name].file: place for name, place in group.items()}))
    return scales


def map_entry(survey: Survey, name: str, element: str, wall: WallMap) -> MapEntry:
    answer, sources = wall.finish()
    frames = {file: place.frame for file, place in wall.places.items()}
    mosaic = partial(_mosaic, survey, list(wall.places.values()), (answer.photo.width, answer.photo.height))
    return MapEntry(name, element, answer, frames, sources, mosaic)


def _groups(survey: Survey, names: dict[str, list[str]], aligned: Aligned) -> Iterator[dict[str, Place]]:
    linked = {aligned.photos[photo] for link in aligned.links for photo in link[:2]}
    members, answers, positions, links = list[str](), [], dict[str, int](), []
    for sha256, copies in names.items():
        for name in copies if sha256 in linked or len(copies) > 1 else ():
            with suppress(SurveyError):  # it is reported as failed
                answers.append(answer := without_findings(survey, name))
                members.append(name)
                if (original := positions.setdefault(sha256, len(answers) - 1)) < len(answers) - 1:
                    corners = frame_of((answer.photo.width, answer.photo.height)).tolist()
                    links.append(Link(original, len(answers) - 1, corners, corners, 0))
    for link in aligned.links:
        first, second = aligned.photos[link.first], aligned.photos[link.second]
        if first in positions and second in positions:
            links.append(link._replace(first=positions[first], second=positions[second]))
    for group in lay_out(answers, links):
        yield {members[photo]: group[photo] for photo in sorted(group, key=members.__getitem__)}


def _mosaic(survey: Survey, places: list[Place], size: tuple[int, int], longest_px: int) -> RgbImage:
    photos = ((place, stored_features(survey, place.answer.photo.sha256)) for place in places)
    return draw_mosaic(((place, features) for place, features in photos if features), size, longest_px)
