"""Headings, lead-ins, tables and fences carry meaning; the rest of a file's form does not."""

import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grudgelab.predicates.parser import MAX_LENGTH, parse
from grudgelab.rules.compiler import compile_rules

CONVENTIONAL = 'never run "git commit" where subject lacks conventional_prefix'
FEATURE_OR_FIX = (
    'never run "git checkout -b" or "git switch -c" or "git worktree add -b"'
    ' where name lacks regex "^(?:feature/|fix/)"'
)
EMOJI_IN_COMMIT = 'never run "git commit" where message has emoji'
SUDO = 'never run "sudo"'
LINT = 'must run "make lint" before run "git push" since edit code'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**NEVER**:\n- `sudo`\n- Edit `gen/`", [SUDO, 'never edit "gen/"']),
        ("## Forbidden commands\nThese do harm:\n- `sudo` - too strong", [SUDO]),
        ("## Never\n- `sudo`\n\nUse these instead:\n- `make`", [SUDO]),
        ("## Forbidden Git operations", []),
        ("## Build output (do not edit)\n- `gen/` - compiled", ['never edit "gen/"']),
        ("## Checks (run before pushing)\n- `make lint`", [LINT]),
        ("- Never use sudo\n- Exceptions:\n  - on a fresh machine", []),
        ("For the full Python guidelines, see the wiki. Key rules:\n- Never use sudo", [SUDO]),
        ("## Git\n- Open a PR with a one-line summary", []),
        ("## Commit types\n- `fix!:` or `feat!:` - breaking", [CONVENTIONAL]),
        ("## Do not edit\nGenerated files:\n- `gen/`", ['never edit "gen/"']),
        ("## These rules override the defaults\n- Never use sudo", [SUDO]),
        ("Never use sudo. Get root this way:\n- Acceptable: use `doas`", [SUDO]),
        ("Before pushing, run these and fix what fails:\n- `make lint`", [LINT]),
        ("| Tool | Replaces |\n|-|-|\n| `fd` | find |", ['never run "find", instead run "fd"']),
        ("Never run these:\n```sh\nsudo\n```", [SUDO]),
        ("Never use sudo:\n```sh\nmake install\n```", [SUDO]),
        ("Ask before:\n- pushing", ['never run "git push" unless asked to push']),
        ("Before pushing:\n1. Run `make lint`\n2. Update the docs", [LINT]),
        ("## Before pushing\n```bash\ncd app\nmake lint\n```", [LINT]),
        ("```sh\nmake run  # serve\nmake lint  # Style (required before pushing)\n```", [LINT]),
        ("| Instead of | Use |\n|-|-|\n| `find` | `fd` |", ['never run "find", instead run "fd"']),
        ("| Read | When |\n|-|-|\n| `docs/git.md` | Before committing |", []),
        ("## Common branch prefixes\n- `feat/`\n- `fix/`", []),
        ("## Commit messages\n- No emojis", ['never run "git commit" where message has emoji']),
        ("## Tests\n- No `time.sleep`", ['never edit tests where code has "time.sleep"']),
        ("## Staging\n- No `git add -A`\n- Never use `sudo`", ['never run "git add -A"']),
        ("## Before pushing\n- `make lint` # Run the linter", [LINT]),
        ("## Before pushing\n- `make lint` - run the linter", [LINT]),
        ("## Before pushing\n```sh\nmake lint  # Run the linter\n```", [LINT]),
        ("## When deploying\n- Never use `sudo`", []),
        ("In hook scripts:\n- Never use `sudo`", []),
        ("- Never use `sudo`\n  - Exception: installing drivers", []),
        ("- Never use `sudo`\n- Pin versions. Exception: tools", [SUDO]),
        ("---\n\n- Never use `sudo`\n\n---\nThe end.", [SUDO]),
        ("---\nnote: Never use `sudo`\n---\n", []),
        ("```sh\nsudo  # never run this\nsu  # don't run in CI\n```", [SUDO]),
        ("## Anti-patterns\n- Never use `sudo`\n- Use `npm` instead of `pnpm`", [SUDO]),
        ("## Python\n- Avoid enums", []),
        ("## Tone\n- Never use `!`", []),
        ("## Commits\n- Body: no trailing period\n- Common scopes: `a`, `b`, `c`", []),
        ("## Commits\n- Types: `feat`, `fix`, etc.", [CONVENTIONAL]),
        ("<important>\n    Never use sudo.\n</important>", [SUDO]),
        ("## Branches\n- `feature/{name}`: new work\n- `fix/{name}`: repairs", [FEATURE_OR_FIX]),
        ("If you write PRs, issues, etc., follow these rules:\n- don't use emojis", []),
        ("```sh\n# All checks - run before pushing\nmake lint\n```", [LINT]),
        ("## C#\n- Do not use `var`", ['never edit "*.cs" where code has "var"']),
        ("## Git staging\n- Never use `sudo`", [SUDO]),
        ("Never put the following in commit messages:\n- emoji", [EMOJI_IN_COMMIT]),
        ("Never use sudo\nNo emojis", [SUDO, "never say emoji"]),
    ],
)
def test_a_rule_is_read_in_its_place(text, expected):
    assert [rule.predicate for rule in compile_rules(text) if rule.predicate] == expected


def test_a_rule_keeps_its_line_heading_and_lead_in():
    text = """\
        ---
        paths: ["src/**"]
        ---
        # Shell
        <!--
        - Never use `curl`
        -->
        @docs/more.md

        **NEVER**:
        - Run `sudo`,
          ever

        ## Notes
        The app is small. No emojis.
        Don't use `wget`.

        ```sh
        make test  # never flaky
        ```
        """
    found = [(rule.line, rule.heading, rule.text) for rule in compile_rules(textwrap.dedent(text))]
    assert found == [
        (11, "Shell", "**NEVER**: Run `sudo`, ever"),
        (15, "Notes", "The app is small. No emojis."),
        (16, "Notes", "Don't use `wget`."),
    ]


RULES = [
    "Never run `git clean -fd`, because it deletes files that nobody has committed yet.",
    "Use `fd` instead of `find` for searching.",
    "Before you push, always run the linter and the tests.",
    "Keep functions small and give them names that say what they do.",
    "The service stores its state in one SQLite file.",
]


def essence(text):
    return {(rule.id, rule.kind, rule.predicate) for rule in compile_rules(text)}


@given(
    st.permutations(RULES),
    st.sampled_from(["- ", "* ", "+ ", "7. ", "- [ ] ", "• "]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "\ufeff"]),
    st.integers(25, 120),
)
def test_ids_and_predicates_do_not_depend_on_layout(rules, bullet, newline, bom, width):
    wrapper = textwrap.TextWrapper(width, bullet, "    ", break_on_hyphens=False)
    text = bom + newline.join(line for rule in rules for line in wrapper.wrap(rule))
    assert essence(text) == essence("".join(f"- {rule}\n" for rule in RULES))


PIECES = re.findall(
    r"`[^`]*`|\S+",
    """never don't no only always must prefer use run edit read say commit push tests before after
    unless asked without instead of not or and , . : ; - ( ) in to with for it main emojis "hi" ""
    `rm -rf` `git` `--force` `a/` `*.{a` `any` `X=1` `sudo env` `a && b` `bash -c` `# x` `` ` ` `/`
    `npx <x>` `./` `x[` conventional commits 72 characters line is forbidden fine e.g. comments
    Exception # | ``` <!-- \\ Read tool python
    > -> then first want keep out delete files via * `git add *` `xargs -n`""",
)


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "\n", "\n- "]) | st.text(max_size=3), max_size=12))
def test_any_text_gives_rules_with_a_predicate_that_parses_or_a_reason(pieces):
    for rule in compile_rules(" ".join(pieces)):
        assert re.fullmatch(r"[0-9a-f]{12}", rule.id)
        assert (rule.predicate is None) == bool(rule.reason)
        assert rule.predicate is None or str(parse(rule.predicate)) == rule.predicate


@settings(max_examples=150, deadline=None)
@given(
    st.sampled_from(
        ["Never run `{}`", "Use `a`, not `{}`", "Never edit `{}`", "Run `{}` after edits"]
    ),
    st.sampled_from(["", "git ", "./", "env ", "bash -c "]),
    st.text("ab1 -=*<>{},/.:@!'\"\\$;", max_size=8),
)
def test_no_code_span_gives_a_predicate_that_the_parser_refuses(template, start, rest):
    for rule in compile_rules(template.format(start + rest)):
        assert rule.predicate is None or parse(rule.predicate)


def test_a_predicate_too_long_for_the_parser_is_dropped_with_a_reason():
    (rule,) = compile_rules(f"Never run `git {'a' * MAX_LENGTH}`")
    assert (rule.kind, rule.predicate) == ("unrecognised", None)
    assert "cannot state" in rule.reason


def test_an_endless_sentence_is_refused_with_a_reason():
    (rule,) = compile_rules("Never run " + "`a` or " * 5000 + "`b`")
    assert (rule.predicate, rule.reason) == (None, "too long to read safely")
