import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import wallscan
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def modules_after(code):
    return set(
        subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True).split()
    )


def test_the_public_names_are_these():
    names = (
        "AsyncClient Classification Client Comparison Inspection Inspector Options "
        "Review ServiceError WallscanError apply_review"
    )
    assert [getattr(wallscan, name).__name__ for name in wallscan.__all__] == names.split()


def test_the_client_loads_no_model_or_opencv():
    loaded = modules_after("from wallscan import AsyncClient, Client, Options")
    assert "httpx" in loaded and not loaded & {"cv2", "onnxruntime", "sklearn", "fastapi", "wallscan.registry"}


def test_help_loads_nothing_heavy():
    loaded = modules_after("import wallscan.cli.main")
    assert "typer" in loaded and not loaded & {"numpy", "pydantic", "httpx", "rich"}


def requirements(lines):
    for requirement in map(Requirement, lines):
        if requirement.name == "wallscan":
            for extra in requirement.extras:
                yield from requirements(PROJECT["optional-dependencies"][extra])
        else:
            yield requirement


@pytest.mark.parametrize(("lock", "extras"), [("serve", ""), ("test", "test"), ("dev", "dev")])
def test_each_lock_file_pins_every_dependency(lock, extras):
    pins = map(Requirement, (ROOT / "requirements" / f"{lock}.txt").read_text().splitlines())
    versions = {pin.name: str(pin.specifier).removeprefix("==") for pin in pins}
    for wanted in requirements([*PROJECT["dependencies"], f"wallscan[{extras}]"]):
        version = versions.get(canonicalize_name(wanted.name))
        assert version and version in wanted.specifier, f"{lock}.txt lacks {wanted}: run `make lock`"
