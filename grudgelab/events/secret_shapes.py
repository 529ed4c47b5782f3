"""What secrets look like. A pattern that starts with `(?i)` is run on lower-case text."""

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
_COLLECTION_TYPE = r"[ \t]*[a-z.]{1,30}[\[<][a-z, .|\[\]<>]{1,60} = [\[{(]"
# After a type annotation, if there is one.
_ASSIGNS = rf"(?::[ \t]*[\w&.<>\[\]]{{1,40}}(?: \| \w+)? =(?![=>])|:=|=>|=|:(?!{_COLLECTION_TYPE}))"

# Patterns run only on text whose lower-case form holds one of their hints. The secret is the last
# group that matched, or else the whole match.
_Patterns = tuple[tuple[tuple[str, ...], str], ...]
# Each of these takes at least 15 letters, digits, dashes or underscores in a row. Little text has.
TOKENS: _Patterns = (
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
OTHERS: _Patterns = (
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
    (
        ("key=", "sig=", "signature=", "code="),
        r"(?i)[?&](?:key|sig|(?:x-amz-)?signature|code)=([\w%.+/=-]{8,})",
    ),
    (_STDIN_HINTS, rf"(?:echo|printf) (?:-n |'%s\S* )?{_VALUE} *\|[^\n|;&]{{0,200}}?{_FROM_STDIN}"),
    (_STDIN_HINTS, rf"{_FROM_STDIN}[^\n|;&]{{0,200}}?<<< *{_VALUE}"),
    (("secret set",), rf"secret set\b[^\n|;&]{{0,200}}?\s(?:-b|--body)[ =]{_VALUE}"),
    (("password", "identified"), r"(?i)(?:password|identified by) +'([^'\n]{4,})'"),
    (("pass:",), rf"\bpass:{_VALUE}"),
    (("redis-cli",), rf"redis-cli\b[^\n|;&]{{0,200}}?\s-a {_VALUE}"),
)


# A value after a name that sounds secret: in prose, Markdown, code, XML, Dockerfiles and options.
ANY_NAME = "(?i)" + _SECRET_NAME.replace("[_-]key", "[ _-]key")
NAMED = (
    rf"(?i)(?:{_SECRET_NAME}|api key)\**(?::\*\*|\*\*:|:| is:?) +`([^`\s$]{{6,}})`",
    rf"(?i)(?:{_SECRET_NAME}|api key)(?::\*\*|\*\*:|(?<=api key):) +{_VALUE}",
    rf"(?i){_SECRET_NAME}\\?[\"']?\]?[ \t]*{_ASSIGNS}[ \t]*(?:[bru](?=[\"'])|\\)?{_VALUE}",
    rf"(?i){_SECRET_NAME}(?:[\"'], *[\"']([^\"'\s]{{6,}})[\"']\)|>([^<\s]{{4,}})</)",
    rf"(?i)\b(?:env|arg) \w{{0,40}}?{_SECRET_NAME} +{_VALUE}",
    rf"(?i)(?:--[a-z-]{{0,30}}{_SECRET_NAME}|_a(?:uthtoken|ccess_key)) +{_VALUE}",
)
