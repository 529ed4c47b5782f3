"""Reading a cassette or a Scar that Grudge wrote."""

import hashlib
import json
from datetime import datetime
from typing import Any, get_args

from msgspec import Struct
from msgspec.structs import replace

from grudgelab.errors import GrudgelabError, InputError
from grudgelab.predicates.trees import text_of_tree
from grudgelab.scars.cassette import Cassette, Entry, Match
from grudgelab.scars.reading import FilePath, converted
from grudgelab.scars.scar import Admission, Scar, Trials
from grudgelab.scars.trace import Count, Name

_ALIASES = {"mode": "kind", "type": "kind", "value": "args"}
_RULE_KEYS = (
    *("kind", "tool", "args", "before", "after", "source", "sink", "source_field", "sink_field"),
    *("flow", "source_args", "outcome", "predicates"),
)
_UNVERIFIED = (
    "Its fingerprint does not fit its cassette and predicate, so either may have been edited "
    "since Grudge admitted it. Admit it again."
)


class _Matcher(Struct, forbid_unknown_fields=True):
    kind: Match
    args: dict[str, Any] = {}


class _Entry(Struct, forbid_unknown_fields=True):
    tool: Name
    match: dict[str, Any]
    response: Any
    order_hint: int | None = None


class _Cassette(Struct, forbid_unknown_fields=True):
    task: str
    world: list[_Entry]


class _Admission(Struct):
    admitted: bool
    reasons: tuple[str, ...] = ()
    bad_runs: Count = 0
    good_runs: Count = 0
    control_runs: Count = 0
    checked_at: datetime | None = None
    bad_results: list[dict[str, Any]] = []
    good_results: list[dict[str, Any]] = []


class _Scar(Struct, forbid_unknown_fields=True):
    id: str
    cassette: dict[str, Any]
    predicate: dict[str, Any]
    source_trace_hash: str
    agent_version_failed: Name
    agent_version_fixed: Name
    created_at: datetime
    fingerprint: str
    seed_predicate: Any = None
    admission: _Admission | None = None


def grudge_cassette(document: dict[str, Any], path: FilePath) -> Cassette:
    if "world" not in document:
        raise InputError(f"{path}: is not a cassette: it has neither `format` nor `world`.")
    stored = converted(document, _Cassette, path)
    entries = (_entry(entry, f"{path}: entry {n}") for n, entry in enumerate(stored.world, 1))
    return Cassette(stored.task, tuple(entries))


def _entry(stored: _Entry, where: str) -> Entry:
    spelled = {_ALIASES.get(key, key): value for key, value in stored.match.items()}
    if len(spelled) == 1 and (kind := next(iter(spelled))) in get_args(Match):
        spelled = {"kind": kind, "args": {} if kind == "any" else spelled[kind]}
    matcher = converted(spelled, _Matcher, where)
    return Entry(
        stored.tool, matcher.args, stored.response, match=matcher.kind, order_hint=stored.order_hint
    )


def grudge_scar(document: dict[str, Any], path: FilePath) -> Scar:
    if "cassette" not in document:
        what = "a rule for Grudge's Guard" if "rule" in document else "not a Scar"
        raise InputError(f"{path}: is {what}: it has no cassette to replay.")
    stored = converted(document, _Scar, path)
    cassette = grudge_cassette(stored.cassette, path)
    try:
        scar = Scar(
            id=stored.id,
            predicate=text_of_tree(stored.predicate),
            created_at=stored.created_at,
            cassette=cassette,
            grudge={name: document[name] for name in ("fingerprint", "source_trace_hash")},
        )
    except GrudgelabError as error:
        raise InputError(f"{path}: {error}") from None
    if stored.admission is None:
        return scar
    admission = _admission(stored, stored.admission, scar.fingerprint)
    if admission.admitted and stored.fingerprint not in _fingerprints(cassette, stored.predicate):
        admission = replace(admission, admitted=False, reasons=(_UNVERIFIED,))
    return replace(scar, admission=admission)


def _admission(scar: _Scar, stored: _Admission, fingerprint: str) -> Admission:
    bad = sum(result.get("violated") is True for result in stored.bad_results)
    good = sum(result.get("violated") is True for result in stored.good_results)
    if stored.admitted and not stored.bad_results:
        bad = stored.bad_runs  # Grudge admits only if every one violated.
    return Admission(
        stored.admitted,
        fingerprint,
        Trials(scar.agent_version_failed, stored.bad_runs, bad),
        Trials(scar.agent_version_fixed, stored.good_runs, good),
        stored.reasons,
        stored.checked_at,
        controls=stored.control_runs,
    )


def _fingerprints(cassette: Cassette, rule: dict[str, Any]) -> set[str]:
    """By Grudge's recipe, which leaves open whether non-ASCII text is escaped."""
    ordered = _in_order(rule)
    texts = (json.dumps(ordered, separators=(",", ":"), ensure_ascii=on) for on in (True, False))
    return {hashlib.sha256((cassette.digest + text).encode()).hexdigest() for text in texts}


def _in_order(rule: dict[str, Any]) -> dict[str, Any]:
    ordered = {key: rule[key] for key in _RULE_KEYS if key in rule} | rule
    if "flow" in rule:
        ordered["flow"] = _in_order(rule["flow"])
    if "predicates" in rule:
        ordered["predicates"] = list(map(_in_order, rule["predicates"]))
    return ordered
