"""Which tokens carry meaning."""

from grudgelab.rules.compiler.tokens import Token, Tokens

BANS = ("ban", "no")


_IDLE = frozenset({"filler", "join"})


def is_filler(token: Token) -> bool:
    return "filler" in token.roles


def meaningful(tokens: Tokens) -> list[Token]:
    return [token for token in tokens if _IDLE.isdisjoint(token.roles)]
