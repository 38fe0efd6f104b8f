"""Settings, read from environment variables that start with ``WALLSCAN_``."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import joblib
import psutil
from pydantic import BeforeValidator, Field, IPvAnyNetwork, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from wallscan.errors import BadSettingError
from wallscan.limits.sizes import MIB, Limits
from wallscan.vocabulary import Task

if TYPE_CHECKING:
    from wallscan.registry import Registry

CGROUP_MEMORY_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def _split(value: Any) -> Any:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


T = TypeVar("T")
CommaSeparated = Annotated[list[T], NoDecode, BeforeValidator(_split)]


def available_memory_mib() -> int:
    """The container's memory limit, or else the machine's memory."""
    sizes = [psutil.virtual_memory().total]
    for path in CGROUP_MEMORY_LIMITS:
        with suppress(OSError, ValueError):  # absent, or "max"
            sizes.append(int(path.read_text()))
    return int(min(sizes) // MIB)


class Settings(BaseSettings):
    """docs/deploying.md describes each one."""

    model_config = SettingsConfigDict(env_prefix="WALLSCAN_", env_ignore_empty=True, hide_input_in_errors=True)

    models_dir: CommaSeparated[Path] = []
    default_crack_spall: str | None = None
    default_bughole: str | None = None
    default_efflorescence: str | None = None

    max_bytes: PositiveInt = Limits.max_bytes
    max_pixels: PositiveInt = Limits.max_pixels
    cpus: PositiveInt = Field(default_factory=joblib.cpu_count)  # follows affinity and the container's quota
    memory_mib: PositiveInt = Field(default_factory=available_memory_mib)
    queue_megapixels_per_cpu: PositiveFloat = 120
    upload_grace_s: PositiveFloat = 10
    upload_min_bytes_per_s: PositiveFloat = 10_000

    surveys_dir: Path | None = None
    survey_max_photos: PositiveInt = 10_000
    survey_max_bytes: PositiveInt = 100 * 1024 * MIB

    api_keys: CommaSeparated[SecretStr] = []
    gateway_checks_keys: bool = False
    trusted_proxies: CommaSeparated[IPvAnyNetwork] = []
    cors_origins: CommaSeparated[str] = []
    root_path: str = Field(default="", pattern=r"^(/[\w.~-]+)*$")

    @classmethod
    def from_environment(cls) -> "Settings":
        try:
            return cls()
        except ValidationError as error:
            faults = (f"WALLSCAN_{str(fault['loc'][0]).upper()}: {fault['msg']}." for fault in error.errors())
            raise BadSettingError(" ".join(faults)) from error

    @property
    def limits(self) -> Limits:
        return Limits(self.max_bytes, self.max_pixels)

    def load_registry(self) -> "Registry":
        """Load the shipped models and those in ``models_dir``, with thread counts that follow ``cpus``."""
        import cv2
        import pillow_heif

        from wallscan.registry import Registry

        cv2.setNumThreads(self.cpus)
        pillow_heif.options.DECODE_THREADS = self.cpus
        chosen = {task: getattr(self, f"default_{task.name.lower()}") for task in Task}
        return Registry.load(self.models_dir, {task: name for task, name in chosen.items() if name}, self.cpus)
