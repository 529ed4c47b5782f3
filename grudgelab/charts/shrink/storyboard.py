"""A shrink as frames: where every tile stands after each replay. All views draw from these."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Literal

from msgspec import Struct

from grudgelab.charts.shrink import captions
from grudgelab.charts.shrink.looks import SPECK, Look
from grudgelab.charts.shrink.texts import Texts
from grudgelab.charts.shrink.tiling import Box, tile
from grudgelab.charts.shrink.wrapping import wrapped
from grudgelab.minimising import Outcome, Step
from grudgelab.scars import Cassette
from grudgelab.scars.shrink_history import as_entries
from grudgelab.shrinking import Attempt

STAGE = Box(0, 0, 800, 450)
_ZOOM_BELOW = 0.6  # Each zoom moves every tile, so zooms must be few: a logarithm of the size.
_QUICKEST_MS, _SLOWEST_MS = 360, 1600
_MOST_RINGED = 30

Kind = Literal["start", "checked", "kept", "rejected", "end"]
Mark = tuple[Look, int, int]
"""The look of the tiles from one position to another."""


class Pose(Struct, frozen=True, array_like=True):
    """How a tile looks, from one frame until its next pose."""

    index: int
    size: int
    box: Box
    """On the stage, which zooms in on what is left."""
    spot: Box
    """On the map of the whole world, whose scale never changes."""
    font: int
    lines: tuple[str, ...]


class Frame(Struct, frozen=True):
    replay: int
    kind: Kind
    caption: str
    count: int
    size: int
    """Entries and bytes of the best world, this replay included."""
    tried: int
    """Bytes of the world that this replay ran in."""
    duration: int
    """For how many milliseconds it shows when played. A larger cut gets a longer look."""
    marks: tuple[Mark, ...]
    ringed: tuple[list[int], list[int]]
    """The tiles that would be overlooked on the stage, and on the map."""
    gone: tuple[int, ...]
    poses: tuple[Pose, ...]
    """The tiles that leave as this frame begins, and then those that change."""

    def look(self, index: int) -> Look:
        return next((look for look, first, last in self.marks if first <= index <= last), "plain")


class Storyboard:
    """Frames are only ever appended, so it can follow a shrink that is still running.

    Frame 0 is the whole world, frame n is replay n, and `close` adds the result.
    """

    def __init__(self, world: Cassette) -> None:
        self._texts = Texts(world.entries)
        self.original = self._texts.original
        self.sizes = [entry.size for entry in world.entries]
        self.plots = tile(self.sizes, STAGE)
        """Each entry's place on the map."""
        self.best = dict(enumerate(self.original))
        self.dropped_at: dict[int, int] = {}
        self._best_sizes = dict(enumerate(self.sizes))
        self._slots: dict[int, tuple[Box, int]] = {}
        self._shown: dict[int, Pose] = {}
        self.frames: list[Frame] = []
        self._size = world.size
        self._append(0, "start", captions.START, self._zoom())

    def add(self, step: Step, attempt: Attempt) -> None:
        # A dropped tile stays for the frame that drops it, so the zoom comes a frame later.
        poses = self._zoom() if self._is_sparse() else {i: self._shown[i] for i in self.best}
        restored = set(attempt.indexes) - self.best.keys()
        trimmed = [index for index in step.cut if index in self.best]
        # A flaky failure may fade as its world shrinks, and the search then goes back.
        goes_back = bool(restored) or (step.size > self._size and not step.dropped)
        is_cut = bool(step.dropped or trimmed) and not goes_back
        kind: Kind = "checked"
        marks = []
        if is_cut and step.kept:
            kind = "kept"
            marks = [*self._marks("dropped", step.dropped), *self._marks("trimmed", trimmed)]
        elif is_cut and step.outcome is not Outcome.REPRODUCED:
            kind, marks = "rejected", self._marks("needed", [*step.dropped, *trimmed])
        if step.kept:
            poses = self._keep(step, attempt, restored, poses)
        caption = captions.of_step(step, trimmed, goes_back)
        self._append(step.number, kind, caption, poses, marks, step.size)

    def close(self, caption: str, evidence: Iterable[int]) -> None:
        marks = self._marks("evidence", evidence)
        self._append(self.frames[-1].replay, "end", caption, self._zoom(), marks)

    def poses_at(self, number: int) -> dict[int, Pose]:
        poses: dict[int, Pose] = {}
        for frame in self.frames[: number + 1]:
            for index in frame.gone:
                del poses[index]
            poses.update((pose.index, pose) for pose in frame.poses)
        return poses

    def _append(
        self,
        replay: int,
        kind: Kind,
        caption: str,
        poses: dict[int, Pose],
        marks: Sequence[Mark] = (),
        tried: int | None = None,
    ) -> None:
        size = self._size
        gone = tuple(index for index in self._shown if index not in poses)
        moved = tuple(pose for index, pose in poses.items() if pose != self._shown.get(index))
        is_zoom = len(moved) > 1 and kind != "kept"
        change = 1 if is_zoom or not self.frames else abs(1 - size / self.frames[-1].size)
        duration = _QUICKEST_MS + round(min(1, change) ** 0.5 * (_SLOWEST_MS - _QUICKEST_MS))
        figures = len(self.best), size, size if tried is None else tried, duration
        few = [poses[index] for index in self.best] if len(self.best) <= _MOST_RINGED else []
        ringed = (
            [pose.index for pose in few if is_speck(pose.box)],
            [pose.index for pose in few if is_speck(pose.spot)],
        )
        self._shown = poses
        self.frames.append(
            Frame(replay, kind, caption, *figures, tuple(marks), ringed, gone, moved)
        )

    def _marks(self, look: Look, indexes: Iterable[int]) -> list[Mark]:
        wanted = set(indexes)
        runs = (list(run) for marked, run in groupby(self.best, wanted.__contains__) if marked)
        return [(look, run[0], run[-1]) for run in runs]

    def _keep(
        self, step: Step, attempt: Attempt, restored: set[int], poses: dict[int, Pose]
    ) -> dict[int, Pose]:
        for index in step.dropped:
            del self.best[index], self._best_sizes[index]
            self.dropped_at[index] = step.number
        for index in restored:
            self.best[index], self._best_sizes[index] = self.original[index], self.sizes[index]
        edited = as_entries(edit.text or "" for edit in attempt.edits)
        self.best.update(zip(step.cut, map(self._texts.edited, edited), strict=True))
        self._best_sizes.update(step.cut)
        self._size = step.size
        if restored or any(size > self._slots[index][1] for index, size in step.cut.items()):
            self.best = dict(sorted(self.best.items()))
            return self._zoom()
        return poses | {index: self._pose(index) for index in step.cut}

    def _is_sparse(self) -> bool:
        room = sum(size for _, size in self._slots.values())
        return sum(self._best_sizes.values()) < _ZOOM_BELOW * room

    def _zoom(self) -> dict[int, Pose]:
        sizes = [self._best_sizes[index] for index in self.best]
        slots = zip(tile(sizes, STAGE), sizes, strict=True)
        self._slots = dict(zip(self.best, slots, strict=True))
        return {index: self._pose(index) for index in self.best}

    def _pose(self, index: int) -> Pose:
        size, (slot, room) = self._best_sizes[index], self._slots[index]
        box = with_gap(slot.shrunk_to(_share(size, room)))
        spot = with_gap(self.plots[index].shrunk_to(_share(size, self.sizes[index])))
        return Pose(index, size, box, spot, *wrapped(index + 1, self.best[index], box))


def with_gap(box: Box) -> Box:
    """The gap follows the tile's size, so that it swallows no small tile."""
    return box.inset(min(3, 0.06 * min(box.width, box.height))).rounded()


def is_speck(box: Box) -> bool:
    return box.width * box.height < SPECK**2


def _share(size: int, room: int) -> float:
    return min(1, max(size, 1) / max(room, 1))
