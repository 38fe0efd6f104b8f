"""From a folder of labelled photos to a checked and split Dataset."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from scipy.cluster.hierarchy import DisjointSet

from wallscan.detectors.methods import Method
from wallscan.errors import BadDatasetError, BadOptionError, WallscanError
from wallscan.photo import decode_photo
from wallscan.progress import listed, progress, say
from wallscan.survey.folder import is_survey
from wallscan.training.datasets.dataset import Dataset, Sample
from wallscan.training.datasets.drawing import fit_frame
from wallscan.training.datasets.duplicates import Signature, near_duplicates, signature
from wallscan.training.datasets.labels import meaning_of
from wallscan.training.datasets.meanings import read_meanings, sample_of, sought_targets, unknown_labels
from wallscan.training.datasets.photo_files import photo_bytes
from wallscan.training.datasets.readers.detect import read_export
from wallscan.training.datasets.readers.export import Export, Labelled
from wallscan.training.datasets.readers.folder import Folder
from wallscan.training.datasets.readers.index import INDEX_FILE, read_index
from wallscan.training.datasets.readers.survey import read_survey
from wallscan.training.datasets.split import split_samples
from wallscan.vocabulary import Defect, Label

MIN_TRAIN, MIN_VAL = 5, 1  # photos of a class


@dataclass(frozen=True)
class _Checked:
    sample: Sample
    sha256: str
    signature: Signature


def load_dataset(
    root: Path,
    aliases: Mapping[str, str] | None = None,
    seed: int = 0,
    leave_out: Collection[str] = (),
    method: Method | None = None,
) -> Dataset:
    """Read any known layout, and check that it can train ``method``.

    A photo that cannot be used is named and left out. All that needs the owner's decision is raised as one error.
    """
    faults: list[str] = []
    if (root / INDEX_FILE).exists():
        dataset = _readable(_without(read_index(root), leave_out), method)
    else:
        dataset, faults = _load_export(root, aliases or {}, seed)
        dataset = _without(dataset, leave_out)
    if method:
        faults += take_census(dataset, method.defects)
    if not faults and not dataset.train + dataset.val + dataset.test:
        faults.append(f"No photo in {root} is labelled with a defect that wallscan knows.")
    if faults:
        raise BadDatasetError("\n".join(faults))
    return dataset


def _load_export(root: Path, aliases: Mapping[str, str], seed: int) -> tuple[Dataset, list[str]]:
    if is_survey(root):
        folder, export = read_survey(root)
    else:
        folder = Folder(root)
        export = read_export(folder, aliases)
    say(f"Read {export.form}: {len({each.photo for each in export.photos})} labelled photos.")
    meanings = read_meanings(export, aliases)
    photos = _merged(folder, export, aliases)
    for note in export.notes:
        say(note)
    checked = _check(folder, export, photos, meanings)
    return split_samples(folder, _grouped(folder, checked), seed), unknown_labels(export, meanings)


def _without(dataset: Dataset, sources: Collection[str]) -> Dataset:
    """Drop sources from both sides, since trainers choose their thresholds on ``val``."""
    known = sorted({sample.source for sample in dataset.train + dataset.val})
    if unknown := sorted(set(sources) - set(known)):
        raise BadOptionError(f"No source is called {', '.join(unknown)}. The sources are {', '.join(known)}.")
    return dataset.where(lambda sample: sample.source not in sources)


def _readable(dataset: Dataset, method: Method | None) -> Dataset:
    """An index may list thousands, so a fit checks only its method's photos, and an evaluation the held-out ones."""
    if method:
        needed = [each for each in dataset.train + dataset.val if not each.present.keys().isdisjoint(method.defects)]
    else:
        needed = dataset.val + dataset.test
    bad = set()
    for sample in progress(needed, "Checking photos"):
        try:
            shape = sample.rgb().shape[:2]
            if any(truth.mask.shape != shape for truth in sample.truths().values()):
                raise BadDatasetError("Its mask has another size.")
        except (WallscanError, OSError) as error:
            say(f"Left out {sample.path}: {error}")
            bad.add(sample)
    return dataset.where(lambda sample: sample not in bad)


def _merged(folder: Folder, export: Export, aliases: Mapping[str, str]) -> list[Labelled]:
    """One entry per photo. A photo that nobody labelled is sound only if its folder says so."""
    entries = defaultdict(list)
    for each in export.photos:
        entries[each.photo].append(each)
    photos = []
    for photo, parts in entries.items():
        if len({part.size for part in parts}) > 1:
            say(f"Left out {folder.name(photo)}: Its labels are for pictures of different sizes.")
        else:
            photos.append(replace(parts[0], marks=[mark for part in parts for mark in part.marks]))
    bare = []
    for photo in folder.pictures:
        if photo in entries or photo in export.not_photos:
            continue
        if any(meaning_of(name, aliases) == Label.INTACT for name in folder.folders_of(photo)):
            photos.append(Labelled(photo, []))
        else:
            bare.append(folder.name(photo))
    if bare:
        say(f"Left out, as they have no labels: {listed(bare)}.")
    if export.missing:
        say(f"Labelled, but not in the folder: {listed(export.missing)}.")
    return sorted(photos, key=lambda each: each.photo)


def _check(folder: Folder, export: Export, photos: list[Labelled], meanings: Mapping[str, str]) -> list[_Checked]:
    """Decode each photo and draw its shapes now, so that no file can end a long run halfway."""
    sought = sought_targets(export, meanings)
    source = folder.root.resolve().name
    checked = []
    for labelled in progress(photos, "Checking photos"):
        try:
            photo = decode_photo(photo_bytes(labelled.photo))
            frame = fit_frame(labelled, photo.rgb.shape[1], photo.rgb.shape[0])
            sample = sample_of(labelled, frame, meanings, sought, export.outlined, source)
            sample.truths()
        except (WallscanError, OSError) as error:
            say(f"Left out {folder.name(labelled.photo)}: {error}")
            continue
        if sample.present:
            checked.append(_Checked(sample, photo.sha256, signature(photo.rgb)))
    return checked


def _grouped(folder: Folder, checked: Sequence[_Checked]) -> list[Sample]:
    twins = DisjointSet(range(len(checked)))
    first_with: dict[str, int] = {}
    for at, each in enumerate(checked):
        original, augmented, _ = each.sample.path.name.partition(".rf.")  # Roboflow's copies share this part
        for key in (each.sha256, original) if augmented else (each.sha256,):
            twins.merge(at, first_with.setdefault(key, at))
    for first, second in near_duplicates([each.signature for each in checked]):
        twins.merge(first, second)
    if sizes := [len(subset) for subset in twins.subsets() if len(subset) > 1]:
        say(f"{sum(sizes)} photos have near-duplicates. Each such group stays on one side of the split.")
    return [replace(each.sample, group=folder.name(checked[twins[at]].sample.path)) for at, each in enumerate(checked)]


def take_census(dataset: Dataset, defects: Sequence[Defect]) -> list[str]:
    """Say the counts, and return the shortfalls that stop the fit. One defect with enough photos will do."""
    samples = dataset.train + dataset.val
    shown = [defect for defect in defects if any(sample.present.get(defect) for sample in samples)]
    shortfalls = {defect: text for defect in shown or defects if (text := _shortfall(dataset, defect))}
    if len(shortfalls) == len(shown or defects):
        return list(shortfalls.values())
    for defect, text in shortfalls.items():
        say(f"{text} Going on, but expect no gain on {defect}.")
    return []


def _shortfall(dataset: Dataset, defect: Defect) -> str | None:
    train, val = (Counter(sample.present.get(defect) for sample in side) for side in (dataset.train, dataset.val))
    say(f"{defect}: {train[True]} with and {train[False]} without in train, {val[True]} and {val[False]} in val.")
    # Outside its mask, a damaged photo shows sound wall too.
    is_outlined = sum(defect in sample.masked for sample in dataset.train) >= MIN_TRAIN
    for present in (True,) if is_outlined else (True, False):
        if train[present] < MIN_TRAIN or val[present] < MIN_VAL:
            return (
                f"Too few photos {'with' if present else 'without'} {defect}: {train[present]} to train on and "
                f"{val[present]} to validate on, where a class needs {MIN_TRAIN} and {MIN_VAL}."
            )
    return None
