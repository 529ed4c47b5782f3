"""A gate or an admission as Markdown, for a pull request, a job summary or a notebook."""

from collections.abc import Iterator

from grudgelab.gating import Decision, Gate, ScarResult
from grudgelab.reports import gate_phrases
from grudgelab.reports.markdown import _code, _row

_COLUMNS = ("Result", "Scar", "Predicate", "Runs")


def gate_markdown(gate: Gate) -> str:
    lines = [f"### Scar gate for {_code(gate.agent)}", "", f"**{gate.headline}**", ""]
    if gate.results:
        lines += [_row(_COLUMNS), _row([":--"] * len(_COLUMNS)), *map(_summary, gate.results), ""]
    for result in gate.results:
        lines += _details(result)
    for risk in dict.fromkeys(filter(None, map(gate_phrases.risk, gate.results))):
        lines += [risk, ""]
    return "\n".join([*lines, *(f"{_code(note)}\n" for note in gate.notes)])


def decision_markdown(decision: Decision) -> str:
    verdict = "Admitted" if decision.admitted else "Refused"
    facts = (decision.scar.predicate, *gate_phrases.proof(decision.proof), *decision.reasons)
    lines = [f"**{verdict}:** {_code(decision.scar.id)}", "", *(f"- {_code(f)}" for f in facts)]
    return "\n".join([*lines, *(f"\n{note}" for note in decision.notes), ""])


def as_html(markdown: str) -> str:
    from markdown_it import MarkdownIt

    body = MarkdownIt("commonmark", {"html": False}).enable("table").render(markdown)
    return f'<div class="mathjax_ignore tex2jax_ignore">{body}</div>'


def _summary(result: ScarResult) -> str:
    status = f"**{result.status}**" if result.exit_code else result.status.value
    predicate = _code(result.scar.predicate) if result.scar else ""
    return _row([status, _code(result.scar_id), predicate, gate_phrases.figures(result)])


def _details(result: ScarResult) -> Iterator[str]:
    if facts := [*result.reasons, *map(gate_phrases.cited, result.evidence)]:
        yield from (f"#### {_code(result.scar_id)}: {result.status}", "")
        yield from (f"- {_code(fact)}" for fact in facts)
        yield ""
