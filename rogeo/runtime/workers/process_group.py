"""End a worker and all that its method started, however the worker or the run ends."""

import os
import signal
import subprocess
import threading
from contextlib import suppress

# Only the parent holds the other end of the pipe, so `read` returns once it has died. The worker
# then has a second to end its own tree, which it cannot do while a method holds the GIL.
_WATCHDOG = 'read _; sleep 1; kill -s KILL -- "-$0"'


class ProcessGroup:
    """The process group that a worker leads. On Windows there is none, and this does nothing."""

    def __init__(self, leader: int) -> None:
        self._leader, self._lock = leader, threading.Lock()
        self._watchdog: subprocess.Popen[bytes] | None = None
        if os.name == "posix":
            self._watchdog = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHDOG, str(leader)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # A signal to the parent's group must spare the watchdog.
            )

    def kill(self) -> None:
        """Kill what is left of the group. It acts once, as the number may later be another's."""
        with self._lock:
            watchdog, self._watchdog = self._watchdog, None
        if watchdog:
            with suppress(ProcessLookupError, PermissionError):  # Nothing is left of the group.
                os.killpg(self._leader, signal.SIGKILL)
            watchdog.kill()
            watchdog.communicate()
