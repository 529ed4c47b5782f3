import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grudgelab.events.excerpts import excerpt
from grudgelab.events.redaction import scrub

# Assembled, so that secret scanners do not flag this file.
FILL = "Zq7" * 12
PEM = "-----{} RSA " + "PRIVATE KEY-----"


@pytest.mark.parametrize(
    "text",
    [
        f"gh auth login --with-token <<< ghp_{FILL}",
        f"github_pat_{FILL}",
        f"key is sk-ant-api03-{FILL}",
        f"sk_live_{FILL}",
        f"xoxb-{FILL}",
        f"AIza{FILL}",
        f"eyJ{FILL}.eyJ{FILL}.{FILL}",
        f'curl -H "Authorization: Basic {FILL}"',
        f"curl -H 'X-Api-Key: {FILL}'",
        f"curl -u admin:{FILL} x",
        f"curl 'https://x/?access_token={FILL}&a=1'",
        f"psql postgres://app:{FILL}@db/x",
        f"git push https://{FILL}@host/x.git",
        f"mysql -u root -p{FILL} db",
        f"export AWS_SECRET_ACCESS_KEY={FILL}",
        f"PGPASSWORD='a b {FILL}' psql",
        f'{{"apiKey": "{FILL}"}}',
        f'{{\\"password\\": \\"{FILL}\\"}}',
        f"deploy --token {FILL}",
        f'const apiKey: string = "{FILL}"',
        f'password: str | None = b"{FILL}"',
        f'os.environ["API_KEY"] = "{FILL}"',
        f'os.getenv("DB_PASSWORD", "{FILL}")',
        f"DB_PASSWORD_ADMIN={FILL}",
        f"PASS={FILL} deploy",
        f"ENV API_TOKEN {FILL}",
        f"<password>{FILL}</password>",
        f"**Password**: `{FILL}`",
        f"**API key:** {FILL}",
        f"The password is `{FILL}`.",
        f"curl -b 'session={FILL}' x",
        f"curl 'https://x/?key={FILL}&sig={FILL}'",
        f"https://x/bot123456789:AA{FILL}/send",
        f"echo {FILL} | sudo -S ls",
        f"sudo -S ls <<< {FILL}",
        f"echo 'a:{FILL}' | sudo chpasswd",
        f"printf '%s' {FILL} | docker login --password-stdin",
        f"gh secret set DEPLOY --body {FILL}",
        f"ALTER USER a PASSWORD '{FILL}'",
        f"openssl enc -pass pass:{FILL}",
        f"{FILL}@example.com",
        f"{PEM.format('BEGIN')}\n{FILL}\n{FILL}\n{PEM.format('END')}",
    ],
)
def test_secrets_are_replaced(text):
    assert "Zq7" not in scrub(text)
    assert "[redacted]" in scrub(text)
    assert scrub(scrub(text)) == scrub(text)


@pytest.mark.parametrize(
    ("prefix", "length"),
    [("xoxb-", 10), ("whsec_", 12), ("sk_test_", 12), ("sk-", 16), ("glpat-", 16), ("ya29.", 20)],
)
def test_the_shortest_tokens_are_replaced(prefix, length):
    assert scrub(f"use {prefix}{FILL[:length]} here") == "use [redacted] here"


def test_an_aws_key_id_is_replaced():
    assert scrub("id " + "AKIA" + "Z7" * 8) == "id [redacted]"


@pytest.mark.parametrize(
    "text",
    [
        "git checkout 0f469ab8bece40b3b3b8c37e9ea7bc4b12345678",
        "git clone git@example.com:a/b.git && npm i react@18.2.0",
        'curl -H "Authorization: Bearer $TOKEN"',
        "API_KEY=$API_KEY make task-runner-with-a-long-name",
        "grep -rn token src/ && mkdir -p build",
        "if token == expected: pass",
        "token_parts: List[str] = []",
        "TOKEN_FILE=/run/secrets/a make # PASS: TestParser",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert scrub(text) == text


@given(st.integers(0, 200), st.integers(0, 200), st.sampled_from(" \n"))
def test_an_excerpt_keeps_its_mark_and_never_shows_part_of_a_secret(gap, other_gap, space):
    key = f"{PEM.format('BEGIN')}\n{FILL}\n{PEM.format('END')}" if gap % 2 else f"ghp_{FILL}"
    before = f"{key}{space * (gap + 1)}"
    text = f"{before}curl x{space * (other_gap + 1)}TOKEN={FILL} end"
    quoted = excerpt(text, len(before), len(before) + 6)
    assert quoted.parts[1] == "curl x"
    assert not {"Z", "q", "7"} & set(quoted.text)


@pytest.mark.parametrize(
    "text",
    [
        f"sk-ant-api03-{FILL}",
        f"hf_{FILL}",
        "AKIA" + "Z7" * 8,
        f"eyJ{FILL}.eyJ{FILL}.{FILL}",
        f"Bearer {FILL}",
        f"PASS={FILL}",
        f'curl -u "admin:{FILL}" x',
        f'deploy --token "{FILL}"',
    ],
)
@pytest.mark.parametrize("lead", ["C:\\keys\n", '"keys"\t'])
def test_secrets_are_replaced_in_text_that_is_written_as_json(lead, text):
    clean = scrub(json.dumps(f"{lead}{text} and more"))
    assert "Z" not in clean
    assert clean.startswith(json.dumps(lead)[:-1])
    assert clean.endswith(' and more"')
    assert scrub(clean) == clean
