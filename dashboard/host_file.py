"""The host's file of measurements, which is the whole team's."""

import threading
from pathlib import Path

from engine.data.tables.reading import MissingBasisError, read_table
from engine.errors import InputError
from engine.models.corrected import Corrected, correct
from engine.models.protocol import Model


class HostFile:
    """Read again when it changes. A file that is bad from the start raises `InputError`."""

    def __init__(self, path: Path, base: Model) -> None:
        self._path, self._base, self._lock = path, base, threading.Lock()
        self._version = self._version_on_disk()
        self._correction = self._read()
        self.problem = ""

    def current(self) -> Corrected:
        """The last good version. It is the same object until the file changes."""
        with self._lock:
            if (version := self._version_on_disk()) != self._version:
                self._version = version
                try:
                    self._correction, self.problem = self._read(), ""
                except InputError as error:
                    self.problem = str(error).replace(str(self._path), self._path.name)
            return self._correction

    def _version_on_disk(self) -> tuple[int, ...]:
        try:
            status = self._path.stat()
        except OSError:
            return ()
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size

    def _read(self) -> Corrected:
        try:
            glasses, values = read_table(self._path, measured=True).measurements()
            return correct(self._base, glasses, values.rename(index="Team's file · {}".format))
        except InputError as error:
            hint = " Head a column like SiO2 (wt%)." * isinstance(error, MissingBasisError)
            raise InputError(f"{self._path.name}: {error}{hint}") from error
