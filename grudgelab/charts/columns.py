"""Grouping sessions into a heatmap's columns."""

from collections.abc import Callable, Sequence
from datetime import UTC, date, timedelta

from msgspec import Struct

from grudgelab.adherence.results import Session
from grudgelab.errors import InputError
from grudgelab.reports.phrases import one_line

_FEW_SESSIONS = 40
_MOST_SESSIONS = 150
_MOST_PERIODS = 80
_UNDATED = "undated"


class Column(Struct, frozen=True):
    tick: str
    name: str
    session_ids: frozenset[str]


class _Period(Struct, frozen=True):
    first_day: Callable[[date], date]
    tick: str | None
    name: str


_PERIODS = {
    "week": _Period(lambda day: day - timedelta(day.weekday()), None, "week of %Y-%m-%d"),
    "month": _Period(lambda day: day.replace(day=1), "%b %Y", "month of %B %Y"),
    "year": _Period(lambda day: day.replace(month=1, day=1), "%Y", "year %Y"),
}


def columns(sessions: Sequence[Session], by: str | None) -> tuple[str, list[Column]]:
    """The unit and its columns, earliest first. The unit is coarser than `by` if it must be."""
    if by not in (None, "session", "week"):
        raise InputError(f'by: {by!r} is not "session", "week" or None.')
    # A day and a month alone would be ambiguous in a history of several years.
    years = {day.year for day in map(_day, sessions) if day}
    day_tick = "%b %Y" if len(years) > 1 else "%b %d"
    if by != "week" and len(sessions) <= (_MOST_SESSIONS if by else _FEW_SESSIONS):
        return "session", [_session_column(session, day_tick) for session in sessions]
    for unit in _PERIODS:
        grouped = _period_columns(sessions, _PERIODS[unit], day_tick)
        if len(grouped) <= _MOST_PERIODS:
            break
    return unit, grouped


def _day(session: Session) -> date | None:
    return session.started and session.started.astimezone(UTC).date()


def _session_column(session: Session, tick: str) -> Column:
    day = _day(session)
    name = f"session {one_line(session.session_id[:8])}, {day or _UNDATED}"
    return Column(day.strftime(tick) if day else _UNDATED, name, frozenset([session.session_id]))


def _period_columns(sessions: Sequence[Session], period: _Period, day_tick: str) -> list[Column]:
    """A period without sessions gets no column: no rule slept through it."""
    groups: dict[date | None, list[str]] = {}
    for session in sessions:
        day = _day(session)
        groups.setdefault(day and period.first_day(day), []).append(session.session_id)
    return [
        Column(day.strftime(period.tick or day_tick), day.strftime(period.name), frozenset(ids))
        if day
        else Column(_UNDATED, "undated sessions", frozenset(ids))
        for day, ids in groups.items()
    ]
