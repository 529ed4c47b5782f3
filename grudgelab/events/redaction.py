"""Finding secrets in text and replacing them. Everything shown or stored passes through here."""

import re
from collections.abc import Iterator
from functools import cache

MASK = "[redacted]"

_KEY_KINDS = ("[_-]", "api", "access", "private", "secret", "auth", "signing", "master", "account")
# Every alternative starts with a plain character, which lets `re` skip ahead to it.
_SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase|(?<![a-z]pass)(?==))|pass(?<=[_-]pass)|pwd(?<=[_-]pwd)|secret|token|credentials?"
    rf"|key(?:{'|'.join(f'(?<={kind}key)' for kind in _KEY_KINDS)}))"
    r"(?:[_-](?!(?:path|file|dir|name|url|type|count|limit|len|length|env)\b)[a-z\d]{1,12})?"
)
_VALUE = (
    r"""(?:"(?![$<{])([^"\n]{4,})"|'(?![$<{])([^'\n]{4,})'|(?![$<{(\[=-])([^\s"'`,;&|)]{4,}))"""
)
_STDIN_HINTS = ("sudo -s", "-stdin", "passwd", "with-token", "secret set")
_FROM_STDIN = r"(?:sudo -S|-stdin|passwd|--with-token|secret set)\b"
# After a type annotation, if there is one.
_ASSIGNS = r"(?::[ \t]*[\w&.<>\[\]]{1,40}(?: \| \w+)? =(?![=>])|:=|=>|[:=])"
_NAME_HINTS = ("pass", "pwd", "secret", "token", "credential", "key")

# Patterns run only on text whose lower-case form holds one of their hints. The secret is the last
# group that matched, or else the whole match.
_Patterns = tuple[tuple[tuple[str, ...], str], ...]
# Each of these takes at least 15 letters, digits, dashes or underscores in a row. Little text has.
_TOKENS: _Patterns = (
    (("akia", "asia"), r"\b(?:AKIA|ASIA)[0-9A-Z]{16}"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{20,}"),
    (("_pat_", "glpat-"), r"(?:github_pat_|dckr_pat_|glpat-)[\w-]{16,}"),
    (("sk-",), r"(?<![A-Za-z])sk-(?=[\w-]{0,80}[A-Z0-9])[\w-]{16,}"),
    (("k_live_", "k_test_", "whsec_"), r"(?:[sr]k_(?:live|test)_|whsec_)[A-Za-z0-9]{12,}"),
    (("xox", "xapp-"), r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}"),
    (("aiza", "ya29."), r"AIza[\w-]{30,}|ya29\.[\w-]{20,}"),
    (("npm_", "hf_", "gsk_", "xai-"), r"\b(?:npm_|hf_|gsk_|xai-)[A-Za-z0-9]{30,}"),
    (("pypi-", "sg."), r"\bpypi-Ag[\w-]{30,}|\bSG\.[\w-]{16,}\.[\w-]{16,}"),
    (("@",), r"://([\w-]{16,200})@"),
    ((":aa",), r":(AA[\w-]{30,})"),
)
_LONG_RUN = b"w" * 15
_AS_RUNS = re.sub(rb"[\w\x80-\xff-]", b"w", bytes(range(256)))
_OTHERS: _Patterns = (
    (("private key",), r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END[A-Z -]*|\Z)"),
    (("hooks.slack", "/webhooks/"), r"(?:hooks\.slack\.com/services|/api/webhooks)/([\w/-]{16,})"),
    (("eyj",), r"(?<![\w-])eyJ[\w-]{6,}\.[\w-]{6,}\.[\w-]*"),
    (("bearer",), r"(?i)\bbearer\s+(?=[\w.~+/=-]{20}|[a-z]{0,20}[\d_])([\w.~+/=-]{6,})"),
    (("authorization",), r"(?i)authorization[\"']?\s*[:=]\s*[\"']?(?:\w{1,9} )?([\w.~+/=-]{8,})"),
    (("cookie:",), r"(?i)cookie: *([^\"'\n]{8,})"),
    (("@",), r"://[^\s:/@]{0,200}:(?!\$)([^\s/]{1,200})@"),
    (("curl",), r"\s(?:-u|--user)[ =]?[\"']?[\w.@-]{0,100}:(?!\$)([^\s\"']{3,})"),
    (
        ("mysql", "sshpass", "login"),
        rf"\b(?:mysql\w*|sshpass|login)\b[^\n|;&]{{0,200}}?\s-p ?{_VALUE}",
    ),
    (("curl",), rf"curl\b[^\n|]{{0,500}}?\s(?:-b|--cookie) ?{_VALUE}"),
    (("key=", "sig", "code="), r"(?i)[?&](?:key|sig|(?:x-amz-)?signature|code)=([\w%.+/=-]{8,})"),
    (_STDIN_HINTS, rf"(?:echo|printf) (?:-n |'%s\S* )?{_VALUE} *\|[^\n|;&]{{0,200}}?{_FROM_STDIN}"),
    (_STDIN_HINTS, rf"{_FROM_STDIN}[^\n|;&]{{0,200}}?<<< *{_VALUE}"),
    (("secret set",), rf"secret set\b[^\n|;&]{{0,200}}?\s(?:-b|--body)[ =]{_VALUE}"),
    (("pass", "identified"), r"(?i)(?:password|identified by) +'([^'\n]{4,})'"),
    # As Markdown and prose give them.
    (_NAME_HINTS, rf"(?i)(?:{_SECRET_NAME}|api key)\**(?::\*\*|\*\*:|:| is:?) +`([^`\s$]{{6,}})`"),
    (_NAME_HINTS, rf"(?i)(?:{_SECRET_NAME}|api key)(?::\*\*|\*\*:|(?<=api key):) +{_VALUE}"),
    (("pass:",), rf"\bpass:{_VALUE}"),
    (("redis-cli",), rf"redis-cli\b[^\n|;&]{{0,200}}?\s-a {_VALUE}"),
    (
        _NAME_HINTS,
        rf"(?i){_SECRET_NAME}\\?[\"']?\]?[ \t]*{_ASSIGNS}[ \t]*(?:[bru](?=[\"'])|\\)?{_VALUE}",
    ),
    (_NAME_HINTS, rf"(?i){_SECRET_NAME}(?:[\"'], *[\"']([^\"'\s]{{6,}})[\"']\)|>([^<\s]{{4,}})</)"),
    (("env ", "arg "), rf"(?i)\b(?:env|arg) \w{{0,40}}?{_SECRET_NAME} +{_VALUE}"),
    (_NAME_HINTS, rf"(?i)(?:--[a-z-]{{0,30}}{_SECRET_NAME}|_a(?:uthtoken|ccess_key)) +{_VALUE}"),
)


@cache
def _by_hint(with_tokens: bool) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for hints, pattern in _OTHERS + _TOKENS if with_tokens else _OTHERS:
        for hint in hints:
            found.setdefault(hint, []).append(pattern)
    return found


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.removeprefix("(?i)"))


def _candidates(text: str) -> Iterator[tuple[int, int]]:
    lowered = text.replace("\u0130", "I").lower()  # The one letter whose lower case is longer.
    runs = text.encode("utf-8", "surrogatepass").translate(_AS_RUNS)
    by_hint = _by_hint(runs.find(_LONG_RUN) >= 0)
    for pattern in {pattern for hint in by_hint if hint in lowered for pattern in by_hint[hint]}:
        # Searching lower-case text is several times faster than ignoring case.
        subject = lowered if pattern.startswith("(?i)") else text
        for found in _compiled(pattern).finditer(subject):
            yield found.span(found.lastindex or 0)
    if "@" in text:
        yield from _addresses(text)


def _addresses(text: str) -> Iterator[tuple[int, int]]:
    for host in _compiled(r"@(?:[A-Za-z][\w-]*\.)+[A-Za-z]{2,}\b").finditer(text):
        before = text[max(host.start() - 64, 0) : host.start()]
        name = _compiled(r"[\w.+-]+").match(before[::-1])
        if name and name[0][::-1] not in ("git", "noreply", "no-reply"):
            yield host.start() - name.end(), host.end()


def scrub_marked(text: str, start: int, end: int) -> tuple[str, int, int]:
    """Scrub the text, and move a marked range along with it."""
    pieces: list[str] = []
    done = length = 0
    new_start, new_end = start, end
    for first, last in sorted(_candidates(text)):
        if first >= done:
            pieces += (text[done:first], MASK)
            length += first - done + len(MASK)
        done = max(done, last)
        if first < start:
            new_start = length + start - done if start >= done else length - len(MASK)
        if first < end:
            new_end = length + max(end - done, 0)
    return "".join(pieces) + text[done:], new_start, new_end


def scrub(text: str) -> str:
    return scrub_marked(text, 0, 0)[0]
