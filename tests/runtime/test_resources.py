"""Limits are read from control groups of both versions, laid out here as the kernel shows them."""

import os
import subprocess
import sys

import pytest

from ctwzip.runtime.resources import cgroup_cores, cgroup_memory

V1_NO_LIMIT = "9223372036854771712"


def limits(folder, groups, mounts, files):
    (folder / "cgroup").write_text(groups)
    lines = (f"30 20 0:5 {root} {folder / name} rw shared:4 - {system}\n" for root, name, system in mounts)
    (folder / "mountinfo").write_text("22 1 8:1 / / rw - ext4 /dev/root rw\n" + "".join(lines))
    for name, value in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(value + "\n")
    return cgroup_cores(str(folder)), cgroup_memory(str(folder))


def test_version_2_takes_the_tightest_ancestor(tmp_path):
    files = {
        "v2/pod/cpu.max": "250000 100000",
        "v2/pod/memory.max": "500000000",
        "v2/pod/job/cpu.max": "max 100000",
        "v2/pod/job/memory.max": "max",
        "v2/pod/job/memory.high": "700000000",
        "v2/other/memory.max": "1",
    }
    assert limits(tmp_path, "0::/pod/job\n", [("/", "v2", "cgroup2 cgroup2 rw")], files) == (3, 500000000)


def test_version_1_in_a_container_that_sees_only_its_own_group(tmp_path):
    groups = "5:cpuset:/\n4:memory:/docker/a\n3:cpu,cpuacct:/docker/a\n0::/\n"
    mounts = [
        ("/docker/a", "m", "cgroup cgroup rw,memory"),
        ("/docker/a", "c", "cgroup cgroup rw,cpu,cpuacct"),
    ]
    files = {
        "m/memory.limit_in_bytes": "268435456",
        "c/cpu.cfs_quota_us": "50000",
        "c/cpu.cfs_period_us": "100000",
    }
    assert limits(tmp_path, groups, mounts, files) == (1, 268435456)


def test_version_1_without_limits(tmp_path):
    mounts = [("/", "g", "cgroup cgroup rw,cpu,memory")]
    files = {
        "g/memory.limit_in_bytes": V1_NO_LIMIT,
        "g/cpu.cfs_quota_us": "-1",
        "g/cpu.cfs_period_us": "100000",
    }
    assert limits(tmp_path, "1:cpu,memory:/\n", mounts, files) == (None, int(V1_NO_LIMIT))


def test_a_system_without_control_groups(tmp_path):
    assert (cgroup_cores(str(tmp_path)), cgroup_memory(str(tmp_path))) == (None, None)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="no processor affinity here")
def test_affinity_and_the_address_space_limit_count():
    script = """
import os, resource
from ctwzip.runtime.resources import usable_cores, usable_memory
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))
print(usable_cores(), 0 < usable_memory() < 400 << 20)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1 True\n"
