"""The host processes that wait for their next worker."""

import threading
from dataclasses import dataclass

from beadbox.execution.backends.wasm.host_process import HostProcess


@dataclass(eq=False)
class Host:
    process: HostProcess
    owner: object  # the back end, whose limits it has
    modules: frozenset[str]
    initial_bytes: int = 0


class HostPool:
    def __init__(self) -> None:
        self._hosts: list[Host] = []  # the most recently used is last
        self._lock = threading.Lock()

    def add_host(self, host: Host) -> None:
        with self._lock:
            self._hosts.append(host)

    def take_host(self, owner: object, modules: frozenset[str]) -> Host | None:
        """If none has `modules`, close the oldest instead, so that there are never more hosts than workers at once."""
        with self._lock:
            hosts = [host for host in reversed(self._hosts) if host.owner is owner and host.modules >= modules]
            if host := min(hosts, key=lambda host: len(host.modules), default=None):
                self._hosts.remove(host)
            elif self._hosts:
                self._hosts.pop(0).process.close()
            return host

    def close_hosts(self, owner: object) -> None:
        with self._lock:
            for host in [host for host in self._hosts if host.owner is owner]:
                self._hosts.remove(host)
                host.process.close()
