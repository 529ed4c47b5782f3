"""One pass of loading: files with their imports, in order, each once."""

import os
from collections.abc import Callable

from msgspec.structs import replace

from grudgelab.rules.finding.disk import Disk, Source
from grudgelab.rules.finding.imports import looks_like_a_file
from grudgelab.rules.model import Origin, RuleFile

MAX_HOPS = 4


class Loading:
    def __init__(self, disk: Disk, may_import: Callable[[str, RuleFile], bool]) -> None:
        """`may_import` is asked about each import's path and importer before the path is read."""
        self._disk = disk
        self._may_import = may_import
        self.by_real_path: dict[str, RuleFile] = {}

    @property
    def files(self) -> list[RuleFile]:
        return list(self.by_real_path.values())

    def add(
        self,
        source: Source,
        origin: Origin,
        root: str | None = None,
        scope: tuple[str, ...] = (),
        hops: int = 0,
    ) -> None:
        file = RuleFile(source.path, source.text, origin, root, scope)
        if earlier := self.by_real_path.get(source.real_path):
            file = _widest(earlier, file)
            if file == earlier:
                return
        self.by_real_path[source.real_path] = file
        for target in source.imports:
            if imported := self._imported(target, source, file, hops + 1):
                self.add(imported, origin, root, scope, hops + 1)

    def _imported(self, target: str, source: Source, file: RuleFile, hops: int) -> Source | None:
        # A linked file's relative imports start where the file really is.
        importer = source.real_path if os.path.islink(source.path) else source.path
        written = os.path.expanduser(target) if target.startswith("~/") else target
        path = os.path.normpath(os.path.join(os.path.dirname(importer), written))
        if not os.path.isfile(path):
            if looks_like_a_file(target):
                self._disk.note(f"Skipped @{target} in {source.path}: no such file.")
            return None
        if hops > MAX_HOPS:
            if os.path.realpath(path) not in self.by_real_path:
                self._disk.note(
                    f"Skipped @{target} in {source.path}: imports stop after {MAX_HOPS} hops."
                )
            return None
        return self._disk.source(path) if self._may_import(path, file) else None


def _widest(earlier: RuleFile, later: RuleFile) -> RuleFile:
    """A file that is reached twice binds wherever either route would load it."""
    if not earlier.scope:
        return earlier
    if not later.scope:
        return later
    if earlier.root != later.root:
        return earlier
    return replace(earlier, scope=tuple(dict.fromkeys(earlier.scope + later.scope)))
