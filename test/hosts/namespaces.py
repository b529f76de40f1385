"""Two hosts on one machine, which share a file system and a cable and nothing else. It needs root.

Each has its own network, name, processes, clock and shared memory. No packet can leave the pair,
and a host vanishes with all its processes once its input is closed.
"""

import os
import shlex
import subprocess
from pathlib import Path

PATH = os.environ["PATH"] + ":/usr/sbin"
ADDRESSES = {"node0": "10.0.0.1", "node1": "10.0.0.2"}
# A named pipe stands in for ssh, and like it passes on no environment.
BOOT = """set -e
hostname "$1"
ip link set lo up
mount -t tmpfs none /dev/shm
mount --bind "$2/names" /etc/hosts
mkfifo "$2/$1"
while read -r command; do sh -c "$command" & done <>"$2/$1" >&2 &
echo ready
cat
"""
LOGIN = """#!/bin/sh
pipe=$(dirname "$0")/$1
shift
printf '%s\\n' "$*" >"$pipe"
"""


class Host:
    def __init__(self, name: str, folder: Path, uptime: int) -> None:
        self.keeper = subprocess.Popen(
            ["unshare", "--net", "--uts", "--ipc", "--pid", "--mount-proc", "--kill-child",
             "--time", f"--monotonic={uptime}", "sh", "-c", BOOT, "boot", name, folder],
            env={"PATH": PATH}, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        if self.keeper.stdout.readline() != "ready\n":
            raise RuntimeError("this machine refuses to make namespaces")
        pid = self.keeper.pid
        self.init = int(Path(f"/proc/{pid}/task/{pid}/children").read_text())

    def run(self, command: str) -> None:
        subprocess.run(["nsenter", f"--target={self.init}", "--net", *command.split()],
                       env={"PATH": PATH}, check=True)

    def sent_bytes(self) -> int:
        """All that it has put on the cable."""
        return int(Path(f"/proc/{self.init}/net/dev").read_text().split("cable:")[1].split()[8])

    def processes(self, program: str) -> list[int]:
        """The ids, as seen from outside, of those that run a program."""
        found, own = [], os.readlink(f"/proc/{self.init}/ns/pid")
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if os.readlink(process / "ns/pid") == own and (process / "exe").samefile(program):
                    found.append(int(process.name))
            except OSError:  # It has ended.
                pass
        return found

    def switch_off(self) -> None:
        self.keeper.stdin.close()
        self.keeper.wait()


class Cluster:
    """A context in which the hosts exist. It keeps a few small files in `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.hosts = folder, []

    def __enter__(self) -> "Cluster":
        names = {"localhost": "127.0.0.1", **ADDRESSES}
        (self.folder / "names").write_text("".join(f"{names[name]} {name}\n" for name in names))
        (self.folder / "login").write_text(LOGIN)
        (self.folder / "login").chmod(0o755)
        self.hosts = [Host(name, self.folder, 10**6 * k) for k, name in enumerate(ADDRESSES)]
        self.hosts[0].run(f"ip link add cable type veth peer name cable netns {self.hosts[1].init}")
        for host, address in zip(self.hosts, ADDRESSES.values()):
            host.run(f"ip address add {address}/24 dev cable")
            host.run("ip link set cable up")
        return self

    def __exit__(self, *_: object) -> None:
        for host in self.hosts:
            host.switch_off()

    def throttle(self, bytes_per_second: float) -> None:
        for host in self.hosts:
            host.run(f"tc qdisc replace dev cable root tbf rate {8 * bytes_per_second:.0f}bit "
                     "burst 128kb latency 1s")

    def launcher(self, ranks: int, folder: Path) -> list[str]:
        """Open MPI's words for a job in `folder`. The first host gets the odd rank."""
        settings = {
            "plm_rsh_agent": self.folder / "login", "pml": "ob1", "btl": "self,vader,tcp",
            "btl_vader_backing_directory": "/dev/shm", "orte_tmpdir_base": "/dev/shm"}
        # These can choose OpenBLAS's kernels, and the hosts must round alike.
        exported = [name for name in os.environ if name.startswith("OPENBLAS_")]
        return ["nsenter", f"--target={self.hosts[0].init}", "--all", f"--wdns={folder}",
                *shlex.split(os.environ.get("MPIEXEC", "mpiexec")),
                *(str(word) for name in settings for word in ("--mca", name, settings[name])),
                *(word for name in exported for word in ("-x", name)),
                "--bind-to", "none", "--host", f"node0:{ranks - ranks // 2},node1:{ranks // 2}",
                "-n", str(ranks)]
