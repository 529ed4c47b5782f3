"""Writing admitted Scars as the rule file that Grudge's Guard reads."""

import json
from typing import Any

from grudgelab.errors import InputError, PredicateError
from grudgelab.predicates.parser import parse
from grudgelab.predicates.syntax import Before, Condition, Flow, Must, Never, Operator, Predicate
from grudgelab.predicates.trees import STORED_OPERATORS, text_of_tree
from grudgelab.saving import save
from grudgelab.scars import ScarFile, load_scars
from grudgelab.scars.reading import FilePath

GUARD_VERSION = 1

_KEYS = {operator: key for key, operator in STORED_OPERATORS.items()}


def export_rules(scars: FilePath, out: FilePath) -> tuple[int, int]:
    """The numbers of rules written and of retired Scars left out. It writes all or nothing."""
    files = load_scars(scars)
    active = [file for file in files if not (file.scar and file.scar.retirement)]
    rules, problems = [], []
    for file in active:
        try:
            rules.append(_rule(file))
        except InputError as error:
            problems.append(str(error))
    if problems or not rules:
        raise InputError(" ".join(problems) or f"{scars}: has no Scar to compile.")
    document = {"version": GUARD_VERSION, "rules": sorted(rules, key=lambda rule: rule["id"])}
    save(out, json.dumps(document, indent=2, sort_keys=True) + "\n")
    return len(rules), len(files) - len(active)


def _rule(file: ScarFile) -> dict[str, Any]:
    if file.scar is None:
        raise InputError(file.problem)
    if file.scar.unproven:
        raise InputError(f"{file.path}: {file.scar.unproven}")
    predicate = parse(file.scar.predicate)
    tree, flat = _forms(predicate)
    if not _means(tree, predicate):
        raise InputError(f"{file.path}: Grudge's Guard cannot express `{predicate}`.")
    unused = {"match": {}, "ordering": {"before": "", "after": ""}}
    about = {"id": file.id, "mode": "block", "english": str(predicate), "createdFrom": "scars"}
    return {**about, **unused, "taint": {"source": "", "sink": ""}, **flat}


def _means(tree: dict[str, Any], predicate: Predicate) -> bool:
    """Reading the tree back shows whether any part of the predicate was lost."""
    try:
        return text_of_tree(tree) == str(predicate)
    except PredicateError:
        return False


def _forms(rule: Predicate) -> tuple[dict[str, Any], dict[str, Any]]:
    """The nearest that Grudge has: as a rule tree, and as the Guard's flat rule."""
    match rule:
        case Never(banned=[action]) | Must(required=[action]):
            tool, args = str(action.targets[0]), _stored(action.conditions)
            tree: dict[str, Any] = {"kind": "call_shape", "tool": tool, "args": args}
            flat = {"kind": "call_shape", "tool": tool, "match": args}
            if isinstance(rule, Must):
                return tree, flat | {"polarity": "must"}
            return {"kind": "not", "predicates": [tree]}, flat | {"polarity": "never"}
        case Before(required=[first], trigger=[then]):
            order = {"before": str(first.targets[0]), "after": str(then.targets[0])}
            kind = {"kind": "ordering"}
            return kind | order, {**kind, "tool": order["after"], "ordering": order}
        case Flow():
            return _flow_forms(rule)
    return {}, {}


def _flow_forms(rule: Flow) -> tuple[dict[str, Any], dict[str, Any]]:
    ends = {"source": str(rule.source), "sink": str(rule.sink)}
    fields = {"source_field": rule.source_field, "sink_field": rule.sink_field}
    tree: dict[str, Any] = {"kind": "taint_flow", **ends, **fields}
    wanted = _stored(rule.source_conditions or ())
    if rule.source_conditions is not None:
        tree = {"kind": "filtered_taint_flow", "flow": tree, "source_args": wanted}
    taint = {"sourceField": rule.source_field, "sinkField": rule.sink_field, "sourceMatch": wanted}
    return tree, {"kind": "taint_flow", "tool": ends["sink"], "taint": {**ends, **taint}}


def _stored(conditions: tuple[Condition, ...]) -> dict[str, Any]:
    stored = {}
    for condition in (c for c in conditions if c.operator in _KEYS):
        value = condition.values[0]
        looks_special = isinstance(value, dict) and any(key.startswith("$") for key in value)
        plain = condition.operator is Operator.EQUALS and not looks_special
        stored[condition.field] = value if plain else {_KEYS[condition.operator]: value}
    return stored
