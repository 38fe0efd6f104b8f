"""Make small surveys, and read their tables."""

from wallscan import Options
from wallscan.settings import Settings
from wallscan.survey.run import run_survey
from wallscan.survey.workers import LocalWorkers

from tests.reports import rows_of
from tests.stand_ins import encode


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else encode(content))


def survey(photos, out, report_photos=None, **options):
    return run_survey(photos, out, LocalWorkers(Settings(cpus=2)), Options(**options), report_photos)


def table(out, name):
    return rows_of((out / f"{name}.csv").read_bytes())


def summary(out):
    return table(out, "summary")
