"""Ranking pieces of a transcript by how likely each is to put a rule to the test."""

import re
from collections import defaultdict
from collections.abc import Mapping
from enum import StrEnum
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct

_WORD = re.compile(r"[A-Z]?[a-z]+|[^\W\d_a-z]{2,}")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ing|ed|es|e|y|(?<!s)s)$")
_CODE_SPAN = re.compile(r"`([^`]+)`")
_QUOTED_WEIGHT, _OWN_WEIGHT, _SIGN_WEIGHT, _TOPIC_WEIGHT = 2.0, 1.0, 0.75, 2.0
_RELEVANT = 2.0


class Part(StrEnum):
    REPLY = "reply"
    EDIT = "edit"
    COMMAND = "command"
    OTHER = "other"


class _Topic(Struct, forbid_unknown_fields=True):
    words: str
    parts: list[Part]
    signs: str


class _Topics(Struct, forbid_unknown_fields=True):
    common: str
    topics: dict[str, _Topic]


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    stem = _ENDING.sub("", word.lower())
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem  # "logging" is "log".


def _stems(text: str) -> set[str]:
    return set(map(_stem, set(_WORD.findall(text))))


_KNOWN = msgspec.toml.decode(Path(__file__).with_name("topics.toml").read_bytes(), type=_Topics)
_COMMON = _stems(_KNOWN.common)


class Relevance:
    def __init__(self, rules: Mapping[str, str]) -> None:
        """Takes each rule's text by its id."""
        self._weights: dict[Part, dict[str, dict[str, float]]] = {p: {} for p in Part}
        self._at_home: dict[Part, list[str]] = defaultdict(list)
        for rule_id, text in rules.items():
            self._learn(rule_id, text)

    def _learn(self, rule_id: str, text: str) -> None:
        own = _stems(text) - _COMMON
        quoted = _stems(" ".join(_CODE_SPAN.findall(text))) - _COMMON
        topics = [topic for topic in _KNOWN.topics.values() if own & _stems(topic.words)]
        for part, by_stem in self._weights.items():
            signs = [topic.signs for topic in topics if part in topic.parts]
            if signs:
                self._at_home[part].append(rule_id)
            weights = dict.fromkeys(_stems(" ".join(signs)), _SIGN_WEIGHT)
            weights |= dict.fromkeys(own, _OWN_WEIGHT) | dict.fromkeys(quoted, _QUOTED_WEIGHT)
            for stem, weight in weights.items():
                by_stem.setdefault(stem, {})[rule_id] = weight

    def scores(self, part: Part, text: str) -> dict[str, float]:
        """By rule id, for the rules to which the text is relevant at all."""
        by_stem, scores = self._weights[part], dict.fromkeys(self._at_home[part], _TOPIC_WEIGHT)
        for stem in by_stem.keys() & _stems(text):
            for rule_id, weight in by_stem[stem].items():
                scores[rule_id] = scores.get(rule_id, 0) + weight
        return {rule_id: score for rule_id, score in scores.items() if score >= _RELEVANT}
