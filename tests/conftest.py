"""Fixtures for what a fresh machine may lack. Each skips with a reason there, and fails under CI=true."""

import importlib
import importlib.util
import os
import shutil
from pathlib import Path

import pytest
import typst
from hypothesis import settings

from tests import stand_ins

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


def lacking(what):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def shared():
    """The folder of real photos beside the checkout."""
    if not (SHARED / "corpus").is_dir():
        lacking("the real photos in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def program():
    """``program("nginx")`` is the path of a system program."""
    return lambda name: shutil.which(name) or lacking(f"the program {name}")


@pytest.fixture(scope="session")
def extra():
    """``extra("torch")`` imports a package that only an extra installs."""
    return lambda name: importlib.import_module(name) if importlib.util.find_spec(name) else lacking(f"{name}")


@pytest.fixture(scope="session")
def noto():
    if not {"Noto Sans", "Noto Sans CJK SC"} <= set(typst.Fonts().families()):
        lacking("the Noto fonts")


@pytest.fixture(autouse=True)
def _default_settings(monkeypatch):
    for name in os.environ:
        if name.startswith("WALLSCAN_"):
            monkeypatch.delenv(name)


@pytest.fixture
def plain_model(monkeypatch):
    """Settings load the stand-in model, in place of the shipped ones."""
    monkeypatch.setattr("wallscan.settings.Settings.load_registry", lambda _: stand_ins.registry())
