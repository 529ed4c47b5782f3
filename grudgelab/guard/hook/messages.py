"""What the hook says, within its budgets."""

import re

from grudgelab.events.basics import Struct

MARK = "Blocked by grudgelab"
"""Starts every refusal, so that it can be told from the person's words and found in transcripts."""
LONGEST_REASON, LONGEST_REMINDER, MOST_RESTATED = 400, 1200, 8
NUDGE = (
    "grudgelab: that sounded like a correction. If it should never happen again, offer to make it "
    "a rule with `grudgelab guard propose`. Only the user accepts it."
)
OUTDATED = (
    "grudgelab: that rule has since been changed or deleted in its file. "
    "To follow the file, run `grudgelab guard compile`."
)
PROBED = "grudgelab is on. Rules in force: "
NO_RETRY = "Do not work around this: follow the rule, or ask the user."
ASK_FIRST = "Ask the user whether to do this, and wait for the answer."
BEFORE_STOPPING = "Put that right before you stop, or tell the user why not."
_HEADING = "Rules that grudgelab enforces here, most broken first:"
_CORRECTION = re.compile(
    r"\bi (?:already |just )?(?:told|asked) you\b|\bi (?:already |just )?said\b|\bhow many times\b"
    r"|\byou (?:keep|forgot|ignored|should ?n.?t have|should not have|were ?n.?t supposed)\b"
    r"|\bwhy (?:did|would|do) you\b|\b(?:never|do ?n.?t|do not)\b[^.!?\n]{0,60}\bagain\b"
    r"|\bdo(?: ?n.?t| not) (?:ever|do that)\b|\bstop doing\b|\bnot what i (?:asked|wanted|said)\b"
    r"|\bthat(?:.s| is| was) wrong\b|^\W*no[,.!] +(?:never|stop|do ?n.?t(?! worry| bother))\b"
)


class Wording(Struct, frozen=True):
    text: str
    file: str
    line: int | None

    def cite(self, room: int) -> str:
        place = _plain(self.file if self.line is None else f"{self.file}:{self.line}")
        place = place if len(place) <= room // 2 else "…" + place[-(room // 2) :]
        return f'{place} says: "{_cut(_plain(self.text), room - len(place) - 9)}"'


def reason(opening: str, rule: Wording, why: str | None, advice: str, others: int = 0) -> str:
    more = f"({others} more {'rule objects' if others == 1 else 'rules object'}.)" if others else ""
    ending = " ".join(filter(None, (_cut(_plain(why or ""), 110), more, advice)))
    room = LONGEST_REASON - len(opening) - len(ending) - 3
    return f"{opening}: {rule.cite(room)} {ending}".rstrip()


def reminder(rules: list[Wording]) -> str:
    chosen = rules[:MOST_RESTATED]
    room = (LONGEST_REMINDER - len(_HEADING)) // max(len(chosen), 1) - 3
    return "\n- ".join([_HEADING, *(rule.cite(room) for rule in chosen)]) if chosen else ""


def sounds_like_a_correction(prompt: str) -> bool:
    return bool(_CORRECTION.search(prompt[:2000].lower()))


def _plain(text: str) -> str:
    """On one line, with nothing that a terminal would obey."""
    return "".join(filter(str.isprintable, " ".join(text[:2000].split())))


def _cut(text: str, room: int) -> str:
    return text if len(text) <= room else text[: room - 1] + "…"
