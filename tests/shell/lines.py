"""Synthetic shell lines that call only the stubs of real_bash.py: written, and generated."""

import shlex

from hypothesis import strategies as st

WRITTEN = r"""
one a b && two c || ok d
----
one a|two b|&ok c;no d&
----
one a # decoy; decoy
two b#c '#d' \#e
----
one 'a b' "c d" e\ f "" '' a"b"'c' $"d"
----
one "a\"b" "a\b" "a\\b" "\$(decoy)" '$(decoy)' "\`decoy\`" "a$" $ "$'a'"
----
one $'a\tb\n' $'it\'s' $'\x41\101' $'; decoy'
----
o\
ne a \
  b "c\
d" &&
  # decoy
  two
----
\one a; "two" b; o'k' c
----
one "$(two "a b" "$(ok ')')")" x`no y\`ok inner\``
----
one "`two \"a b\"`" "${unset:-$(ok a)}" "${unset:+'}'}"
----
: <(one a) >(two b); ok < <(no c)
----
: $((1 << 2)) $(( $(one a) + 1 )); (( 2 > 1 )) && two b
----
((one a); two b); : $((ok c) | no d)
----
[[ $(one a) == decoy || a < b ]]; [[ a =~ ^(a|decoy)$ ]] && two b
----
list=(decoy "$(one a)" # decoy
 c); two "${list[@]}"
----
cmd=(one a); cmd+=(--b); cmd+=(c); "${cmd[@]}"
----
x='one a  b'; $x; two "$x" ${x}c; x+=d; ok "$x"
----
x=a; x=b one "$x"; (x=c); two "$x"; : | x=d; ok "$x"
----
export x=a; y=b; bash -c 'one "$x" "$y"'
----
A=$(one a) B='decoy b' two c=d
----
one {a,b}c x{,.bak} {a} "{a,b}" {a,{b,c}} {}
----
>out one a 2>&1 b 2>/dev/null c>out 3<&- 2 >>out &>out; two <out
----
if one a; then two b; elif ok c; then no d; fi
----
if one; then { two; } else (ok) fi > out
----
if false; then decoy; elif true; then one; else decoy; fi
----
false && decoy; true || decoy; ! true && decoy; false || one
----
one || exit 1; two; exit; decoy
----
for x in a 'b c'; do one "$x"; done; for x in; do decoy; done
----
for x in one two
do $x a; continue; decoy; done
----
for ((i = 0; i < 1; i++)); do one a; done
----
while one a; do two b; break; done; until ok c; do break; done
----
while false; do decoy; done; echo a | while read -r x; do one; done
----
case "$(one a)" in "") two b;; esac
----
case b in (a) decoy;; b|decoy) one;; *) decoy; esac
----
case a in a) one;& b) two;; c) decoy;; esac
----
case a in a) one;;& *) two;; esac
----
case abc in a*) one;; *) decoy;; esac
----
one "$(case a in a) two;; esac)"
----
f() { decoy; }; function g { one "$1" "$@"; return; decoy; }; g a 'b c'
----
run() ( shift; "$@" ); run decoy one a
----
one() { command one wrapped "$@"; }; one a
----
one if then fi done { } ! [[ ]]
----
time one a; time -p { two b; }; ! ok c | no d
----
cat <<'EOF'
decoy $(decoy) `decoy` it's
EOF
one
----
cat <<EOF
decoy $(one a) `two b` \$(decoy) '$(ok c)' "
EOF
----
cat <<'EOF' 2>&1 | one a
decoy
EOF
two b
----
cat <<\EOF; one a
$(decoy)
 EOF
EOFX
decoy
EOF
----
cat <<A <<"B" && one a
$(two b)
A
$(decoy)
B
----
cat <<-EOF
	decoy
	EOF
one
----
one "$(cat <<'EOF'
1) don't "decoy"

$(decoy)
EOF
)" b
----
one "$(cat <<EOF
a
EOF)"; two
----
for x in a b; do cat <<EOF; done
$(one $x)
EOF
----
one a | two b | ok c
no d 2>&1 | ok e
----
bash <<'EOF'
one a
two b
EOF
----
bash <<< 'one a'; echo 'two b' | bash; printf '%s\n' 'ok c' 'no d' | bash -s
----
{ echo one a; echo two b; } | bash; cat <<'EOF' | bash
ok c
EOF
----
bash -ec 'one "$1"; bash -c "two \"b c\""' name a; bash -n -c decoy
----
bash -o pipefail -c 'one a' decoy; echo decoy | bash -c two
----
bash -c 'if'; one
----
cat > s.sh <<'EOF'
one "$1"
EOF
echo decoy > t.sh; echo two >> s.sh; bash s.sh a
----
echo 'one a' > s.sh; . ./s.sh; echo decoy > s.sh; : > s.sh; bash s.sh
----
eval 'one a;' two b; eval "x=c"; ok "$x"; eval "$(echo no d)"
----
trap 'one a' EXIT; trap - INT; two b
----
command one a; command -v decoy; type decoy; builtin eval two; exec ok c; decoy
----
"$(command -v one)" a
----
bash <(echo one a); . <(echo two b); echo c > f; ok "$(<f)"
----
f() { one "$1"; }; export -f f; bash -c 'f a'; v=a; g() { local v=b; two $v; }; g
----
one a
two b; if then
decoy
----
decoy; decoy 'a
----
decoy && (decoy
----
one a;
decoy )
----
decoy a(b)
----
decoy; ; decoy
----
one --b="c d" e 2>&1 | two a'' f 2>/dev/null
# decoy

ok "g\|h"i a2>&1; one é "j" 'k' l
----
one a |
# decoy
two "b"; # decoy
decoy "c" &&
----
{ decoy }
""".strip("\n").split("\n----\n")

_TEXT = st.lists(
    st.sampled_from([*"ab -=#;&|()<>{}*!~'\"\\$`\n\té", "decoy", "$(decoy)", "EOF", "fi"]),
    max_size=5,
).map("".join)


def _escaped(text, specials):
    return "".join(f"\\{char}" if char in specials else char for char in text)


_QUOTED = st.one_of(
    st.sampled_from(["a", "-f", "--b=c", "a#b", "done", "2", "x/y.z", "a\\\nb"]),
    _TEXT.map(shlex.quote),
    _TEXT.map(lambda text: '"' + _escaped(text, '"\\$`') + '"'),
    _TEXT.map(lambda text: "$'" + _escaped(text, "'\\") + "'"),
    _TEXT.map(lambda text: "a" + _escaped(text.replace("\n", ""), " \t#;&|()<>{}*!~'\"\\$`")),
)
_SIMPLE = st.builds(
    lambda before, program, words, after: " ".join([before + program, *words]) + after,
    st.sampled_from(["", "", "A=b ", "2>&1 ", "command "]),
    st.sampled_from(["one", "two", "'one'", "\\two"]),
    st.lists(st.lists(_QUOTED, min_size=1, max_size=2).map("".join), max_size=3),
    st.sampled_from(["", "", " 2>&1", " >/dev/null", " \\\n z", " <<< decoy"]),
)
# In each of these, every A and B runs, whatever the stubs return.
_SHAPES = [
    *("A; B", "A\nB", "A # decoy\n\nB", "{ A; } | { B; }", "{ A; } & B", "( A )", "{ A; } 2>&1"),
    *("ok && { A; }", "no ||\n( A )", "! { A; }", "time { A; }", "if ok; then A; fi"),
    *("if no\nthen :\nelse A\nfi", "for v in 1 2; do A; done", "while ok; do A; break; done"),
    *("case a in a|b) A;; esac", 'ok "$( A )"', "ok x$( A\n)", 'ok "${u:-$( A )}"', "v=$( A )"),
    *(": <( A )", "[[ -z $( A ) ]]", "v=(a $( A ))", "{ cat <<'EOF' 2>&1 | ok\n`decoy`\nEOF\nA; }"),
    *("{ cat <<-EOF; ok\n\t'`no`' \\`decoy\\`\n\tEOF\nA; }", "bash -c Q", "eval Q"),
    *("printf %s Q | bash", "bash <<< Q"),
]


def _fill(shape, first, second):
    parts = {"A": first, "B": second, "Q": shlex.quote(first)}
    return "".join(parts.get(char, char) for char in shape)


GENERATED = st.recursive(
    _SIMPLE, lambda inner: st.builds(_fill, st.sampled_from(_SHAPES), inner, inner), max_leaves=6
)
