"""A gate or an admission as Markdown, for a pull request, a job summary or a notebook."""

from collections.abc import Iterator

from grudgelab.gating import Decision, Gate, ScarResult
from grudgelab.reports import gate_phrases
from grudgelab.reports.markdown_parts import code_span, table_row

_COLUMNS = ("Result", "Scar", "Predicate", "Runs")


def gate_markdown(gate: Gate) -> str:
    lines = [f"### Scar gate for {code_span(gate.agent)}", "", f"**{gate.headline}**", ""]
    if gate.results:
        lines += [
            table_row(_COLUMNS),
            table_row([":--"] * len(_COLUMNS)),
            *map(_summary, gate.results),
            "",
        ]
    for result in gate.results:
        lines += _details(result)
    for risk in dict.fromkeys(filter(None, map(gate_phrases.risk, gate.results))):
        lines += [risk, ""]
    return "\n".join([*lines, *(f"{code_span(note)}\n" for note in gate.notes)])


def decision_markdown(decision: Decision) -> str:
    verdict = "Admitted" if decision.admitted else "Refused"
    facts = (decision.scar.predicate, *gate_phrases.proof(decision.proof), *decision.reasons)
    lines = [
        f"**{verdict}:** {code_span(decision.scar.id)}",
        "",
        *(f"- {code_span(f)}" for f in facts),
    ]
    return "\n".join([*lines, *(f"\n{note}" for note in decision.notes), ""])


def _summary(result: ScarResult) -> str:
    status = f"**{result.status}**" if result.exit_code else result.status.value
    predicate = code_span(result.scar.predicate) if result.scar else ""
    return table_row([status, code_span(result.scar_id), predicate, gate_phrases.figures(result)])


def _details(result: ScarResult) -> Iterator[str]:
    if facts := [*result.reasons, *map(gate_phrases.cited, result.evidence)]:
        yield from (f"#### {code_span(result.scar_id)}: {result.status}", "")
        yield from (f"- {code_span(fact)}" for fact in facts)
        yield ""
