import pytest
from wallscan import settings
from wallscan.errors import BadSettingError
from wallscan.limits.memory import MemoryPlan, working_bytes
from wallscan.limits.sizes import MIB, Limits
from wallscan.settings import Settings


def test_lists_are_separated_by_commas_and_keys_stay_hidden(monkeypatch):
    monkeypatch.setenv("WALLSCAN_API_KEYS", "first, second,")
    read = Settings.from_environment()
    assert [key.get_secret_value() for key in read.api_keys] == ["first", "second"] and "first" not in repr(read)


@pytest.mark.parametrize(("name", "value"), [("CPUS", "0"), ("TRUSTED_PROXIES", "*"), ("ROOT_PATH", "walls/")])
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"WALLSCAN_{name}", value)
    with pytest.raises(BadSettingError, match=f"WALLSCAN_{name}"):
        Settings.from_environment()


def test_the_memory_ceiling_follows_the_containers_limit(monkeypatch, tmp_path):
    monkeypatch.setattr(settings, "CGROUP_MEMORY_LIMITS", [limit := tmp_path / "memory.max"])
    limit.write_text(f"{600 * MIB}\n")
    assert Settings().memory_mib == 600
    limit.write_text("max\n")
    assert Settings().memory_mib > 600


def test_limits_shrink_to_what_the_memory_can_judge():
    usual = MemoryPlan.within(4096).tighten(Limits())
    assert usual.max_bytes == Limits().max_bytes and usual.max_pixels > 16320 * 12240
    plan = MemoryPlan.within(1024)
    pixels = plan.tighten(Limits()).max_pixels
    assert working_bytes(pixels) <= plan.work_bytes < working_bytes(pixels + 1)
    with pytest.raises(BadSettingError, match="768 MiB"):
        MemoryPlan.within(256)
