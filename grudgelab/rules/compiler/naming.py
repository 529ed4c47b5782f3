"""Stage 5, for the names of branches and of files."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise, takewhile

from grudgelab.predicates.syntax import Action, Condition, Name, Never, Operator, Regex, Term, Verb
from grudgelab.rules.compiler.checks import Check
from grudgelab.rules.compiler.clauses import Clause
from grudgelab.rules.compiler.commands import run
from grudgelab.rules.compiler.files import code_under, file_group
from grudgelab.rules.compiler.knowledge import Form, languages, tools
from grudgelab.rules.compiler.roles import BANS, meaningful
from grudgelab.rules.compiler.templates import branch_pattern
from grudgelab.rules.compiler.tokens import Token, Tokens
from grudgelab.rules.compiler.topics import Topic
from grudgelab.rules.model import Kind


def forms_of(words: Tokens, *, banning: bool) -> list[Form]:
    """The forms that it asks for, and those that it rejects, as in "hyphens, not underscores"."""
    forms = []
    for token in words:
        banning |= token["link"] in ("rather", "without") or token["mood"] in BANS
        if (name := token["form"]) and tools().form[name].wanted != banning:
            forms.append(tools().form[name])
    return forms


def is_about_branches(words: Tokens, topic: Topic, label: Tokens) -> bool:
    if any(token["channel"] in ("commit", "subject", "pr_title") for token in words):
        return False
    if any(token["shape"] == "branch" for token in (*words, *label)):
        return True
    says_branch = any(
        token["noun"] == "branch" or token["act"] == "create_branch" for token in words
    )
    says_name = any(
        t["shape"] in ("prefix", "template") or t.text.lower().startswith("nam")
        for t in (*words, *label)
    )
    shows_name = any(re.search(r"[<{*]|/$", token.text) for token in words if token["literal"])
    only_shape = all(
        t.roles.keys() & {"shape", "form", "literal", "mood", "link"} or t["verb"] == "use"
        for t in meaningful(words)
    )
    return (says_branch and (says_name or shows_name)) or (
        topic.branches and (says_name or only_shape)
    )


def _orders_name(words: Tokens, mood: str | None, label: Tokens, topic: Topic) -> bool:
    """A product's own branches, as in "snapshot branches (`snap/<id>`)", are only described."""
    said = meaningful([*label, *words])
    if any(not a.roles and b["noun"] == "branch" and not _is_usual(a) for a, b in pairwise(said)):
        return False
    first = meaningful(words)[0]
    is_order = mood or first["verb"] or first["imperative"] or first["act"]
    says_name = any(token["naming"] or token["shape"] in ("prefix", "template") for token in said)
    return bool(is_order or says_name or topic.branches or said[0]["shape"] == "branch")


def _is_usual(kind: Token) -> bool:
    return kind.text.lower() in tools().branch_kinds | tools().commit_types


def branch_checks(words: Tokens, mood: str | None, label: Tokens, topic: Topic) -> list[Check]:
    if not _orders_name(words, mood, label, topic):
        return []
    forms = forms_of(words, banning=mood in BANS)
    faults = [Regex(form.branch) for form in forms if form.branch]
    checks = [_misnamed(Operator.HAS, *dict.fromkeys(faults))] if faults else []
    wanted = list(takewhile(lambda token: token["link"] != "rather" and not token["aside"], words))
    names = [_name_in(token.text) for token in wanted if token["literal"]]
    names = [name for name in names if name.rpartition(".")[2] not in languages().extensions]
    patterns = [pattern for name in names if (pattern := branch_pattern(name))]
    if (
        not patterns
        or any(token["sample"] for token in label)
        or any(token["filler"] == "open" for token in words)
    ):
        return checks
    if mood in BANS and not any(token["lacking"] for token in words):
        return [*checks, _misnamed(Operator.HAS, _starting(patterns))]
    # A lone prefix may be one entry of a list of them, or hold for one sort of work.
    for_some = any(
        token["preposition"] == "for" and not after["shape"]
        for token, after in pairwise(meaningful([*label, *words]))
    )
    # `feature/` is one of several prefixes unless the rule insists, but `claude/` needs no others.
    is_kind = names[0].partition("/")[0] in tools().commit_types | tools().branch_kinds
    is_general = mood in ("must", "only") or not is_kind
    kinds = {pattern[:3] for pattern in patterns}
    is_list = patterns[2:] or ("fea" in kinds and kinds & {"fix", "bug"})
    has_slot = "[^/]" in patterns[0]
    is_named = is_general and (re.search(r"[<{*]|/$|^[A-Z]", names[0]) or mood or has_slot)
    is_whole = is_list or ((is_named or patterns[1:]) and not for_some)
    return [*checks, _misnamed(Operator.LACKS, _starting(patterns))] if is_whole else checks


def listed_branch_checks(names: Sequence[str]) -> list[Check]:
    """The bullets or rows below "Branch naming", each of which starts with a prefix."""
    patterns = [pattern for name in names if "/" in name and (pattern := branch_pattern(name))]
    return [_misnamed(Operator.LACKS, _starting(patterns))] if patterns[1:] else []


def _name_in(text: str) -> str:
    return re.sub(r"^git (?:checkout -b|switch -c) (\S+).*", r"\1", text)


def _starting(patterns: list[str]) -> Regex:
    return Regex(f"^(?:{'|'.join(dict.fromkeys(patterns))})")


def _misnamed(operator: Operator, *patterns: Regex) -> Check:
    creating = tools().act["create_branch"].commands
    return Check(Kind.NAMING, Never((run(*creating, where=Condition("name", operator, patterns)),)))


def file_name_checks(clause: Clause, topic: Topic, label: Tokens) -> list[Check]:
    """ "File names: kebab-case", "name test files `*.test.ts`"."""
    if clause.mood in BANS:
        return []
    words = list(takewhile(lambda token: token["link"] != "rather", clause.tokens))
    if checks := _test_name_checks([*label, *words]):
        return checks
    several = len({token["case"] for token in words if token["case"]}) > 1
    joins = ("comma", "and") if several else ("comma",)
    stretches = [list(group) for _, group in groupby(words, lambda t: t["join"] in joins)]
    styled = [each for each in stretches if any(token["case"] for token in each)]
    of_folders = any(re.match(r"(?i)director|folder", token.text) for token in words)
    about = [
        [*each, *(label if each is stretches[0] and not of_folders else ())] for each in styled
    ]
    on_files = [each for each in about if any(map(_is_file_word, each))]
    # "Files in kebab-case, components in PascalCase" may be about component files, too.
    spared = (
        ("*.{tsx,jsx,vue,svelte}",)
        if any(t["area"] == "component" for t in words) and len(styled) > 1
        else ()
    )
    is_choice = any(all(t["case"] or t["join"] for t in each) for each in styled[1:])
    return _cased(on_files[0], topic, spared) if len(on_files) == 1 and not is_choice else []


def _is_file_word(token: Token) -> bool:
    return "file" in token.text.lower() and not token["literal"] and token["files"] != "lockfile"


def _cased(words: Tokens, topic: Topic, spared: tuple[str, ...]) -> list[Check]:
    cases = {name for token in words if (name := token["case"])}
    known = (
        "case",
        "files",
        "area",
        "mood",
        "shape",
        "noun",
        "preposition",
        "form",
        "manner",
        "naming",
        "copula",
    )
    rest = [t for t in meaningful(words) if not (t.roles.keys() & set(known) or t["verb"] == "use")]
    # "Utility files" and "PascalCase for classes" are only some of them.
    picks_some = any(t["noun"] not in (None, "path") and not t["area"] for t in words)
    if (
        len(cases) != 1
        or picks_some
        or not all(t["literal"] == "code" and "/" in t.text for t in rest)
    ):
        return []
    globs: list[Term] = [
        glob
        for token in words
        if token["files"] not in (None, "any")
        for glob in file_group(token.roles["files"])
    ]
    globs = [glob for glob in globs if glob != Name("code")] or globs
    conditions = [Condition("name", Operator.HAS, (Regex(languages().case[cases.pop()].fault),))]
    if any(token["area"] == "component" for token in words):
        globs, spared = ["**/components/**/*.{tsx,jsx,vue,svelte}"], ("index.*", "use*", "**/ui/")
    elif any(token["area"] for token in words):
        return []
    targets: tuple[Term, ...] = tuple(t.text for t in rest) or tuple(globs) or code_under(topic)
    return [Check(Kind.NAMING, Never((Action(Verb.CREATE, targets, spared, tuple(conditions)),)))]


def _test_name_checks(words: Tokens) -> list[Check]:
    """Only the rival convention is a fault, since a test folder holds helpers too."""
    shown = [each.text for token in words for each in (token, *token.gloss) if each["literal"]]
    says_name = any(token["naming"] or token["shape"] == "template" for token in words)
    if not says_name or not any(token["files"] == "tests" for token in words):
        return []
    if any(
        token["files"] == "e2e" or token.text.lower() in ("unit", "unit tests", "integration")
        for token in words
    ):
        return []
    styles = [
        style
        for style in languages().test_names
        if any(re.search(style.shown, name) for name in shown)
    ]
    if len(styles) != 1:
        return []
    return [Check(Kind.NAMING, Never((Action(Verb.CREATE, (styles[0].rival,), ("e2e/",)),)))]
