"""Parsing the commands that open with a keyword or a parenthesis."""

from grudgelab.events.shell.model import UNKNOWN
from grudgelab.events.shell.parser import BLANKS, KEYWORD_END, ListParser
from grudgelab.events.shell.syntax import (
    Block,
    Case,
    For,
    Function,
    Group,
    If,
    Negation,
    Node,
    Redirected,
    ShellSyntaxError,
    Simple,
    Test,
    Variable,
    While,
    Word,
)


class Parser(ListParser):
    def compound(self, keyword: str, start: int) -> Node:
        if keyword in ("!", "time", "coproc", "function"):
            self.descend()
            node = self._prefixed(keyword, start)
            self.depth -= 1
            return node
        node = self._body(keyword, start)
        if self.take(rf"{BLANKS}(?=(?:then|elif|else|fi|do|done|esac|\}}){KEYWORD_END})"):
            self.ending = ""
            return node
        self.take(BLANKS)
        holder = self.simple(may_be_empty=True)
        if not isinstance(holder, Simple) or holder.words:
            raise ShellSyntaxError
        return Redirected(node, holder) if holder.redirects else node

    def function(self, name: str) -> Node:
        if not self.take(r"\([ \t]*\)"):
            raise ShellSyntaxError
        return self._function_body(name)

    def _function_body(self, name: str) -> Function:
        self.descend()
        body = self.required_command()
        self.depth -= 1
        if isinstance(body, Simple):
            raise ShellSyntaxError
        return Function(name, body)

    def _prefixed(self, keyword: str, start: int) -> Node:
        if keyword == "!":
            return Negation(self.required_command())
        if keyword == "function":
            name = self._next_word()
            self.take(r"[ \t]*\([ \t]*\)")
            return self._function_body(str(name))
        if keyword == "coproc":
            self.take(r"[ \t]+\w+(?=[ \t]+[{(])")
            return Group([(";", self.required_command())], subshell=True)
        if self.take(
            rf"(?:[ \t]+-p)?[ \t]*(?=\(|(?:\{{|\[\[|!|if|for|while|until|case){KEYWORD_END})"
        ):
            return self.required_command()
        # Before a simple command, `time` reads like any other wrapper.
        self.at = start
        return self.simple()

    def _body(self, keyword: str, start: int) -> Node:
        match keyword:
            case "(":
                self.at = start
                if self.text.startswith("((", start) and (arithmetic := self.arithmetic()):
                    return Test([[arithmetic]], arithmetic=True)
                self.at += 1
                return Group(self.block(")"), subshell=True)
            case "{":
                return Group(self.block("}"), subshell=False)
            case "if":
                return self._if()
            case "while" | "until":
                return While(self.block("do"), self.block("done"), keyword == "until")
            case "case":
                return self._case()
            case "[[":
                return self._test()
        return self._for()

    def _if(self) -> If:
        branches = [(self.block("then"), self.block("elif", "else", "fi"))]
        while self.closer == "elif":
            branches.append((self.block("then"), self.block("elif", "else", "fi")))
        if self.closer == "else":
            branches.append(([], self.block("fi")))
        return If(branches)

    def _for(self) -> For:
        name = ""
        values: list[Word] = [[Variable("@", quoted=True)]]
        if self.take(r"[ \t]*(?=\(\()"):
            header = self.arithmetic()
            values = [[header] if header else UNKNOWN]
        else:
            name = str(self._next_word())
            self._skip_lines()
            if self.take(f"in{KEYWORD_END}"):
                listed = self.simple(may_be_empty=True)
                if not isinstance(listed, Simple) or self.ending not in (";", "\n"):
                    raise ShellSyntaxError
                values = listed.words
        self.take(r"[ \t]*;")
        self._skip_lines()
        if not (opener := self.take(rf"(?:do|\{{){KEYWORD_END}")):
            raise ShellSyntaxError
        return For(name, values, self.block("done" if opener[0] == "do" else "}"))

    def _case(self) -> Case:
        subject = self._next_word()
        self._skip_lines()
        if not self.take(f"in{KEYWORD_END}"):
            raise ShellSyntaxError
        arms: list[tuple[list[Word], Block, str]] = []
        while True:
            self._skip_lines()
            if self.take(f"esac{KEYWORD_END}"):
                return Case(subject, arms)
            self.take(r"\(")
            patterns = [self._next_word()]
            while self.take(rf"{BLANKS}\|"):
                patterns.append(self._next_word())
            if not self.take(rf"{BLANKS}\)"):
                raise ShellSyntaxError
            body = self.block(";;", ";&", ";;&", "esac", may_be_empty=True)
            arms.append((patterns, body, self.closer))
            if self.closer == "esac":
                return Case(subject, arms)

    def _test(self) -> Test:
        words: list[Word] = []
        # In here these characters are operators or belong to a regex, and start no command.
        while self.take(r"(?:[ \t\n()|&]+|\\\n|[<>](?!\())*+") and not self.take(
            rf"\]\]{KEYWORD_END}"
        ):
            words.append(self.word())
        return Test(words)

    def _next_word(self) -> Word:
        self.take(BLANKS)
        return self.word()

    def _skip_lines(self) -> None:
        while self.take(rf"{BLANKS}(?:#[^\n]*)?\n"):
            self.read_heredocs()
        self.take(BLANKS)
