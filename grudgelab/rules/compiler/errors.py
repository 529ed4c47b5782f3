"""How a stage abstains."""

from grudgelab.rules.compiler.tokens import Tokens, spell


class UnclearError(Exception):
    """No safe check exists for a clause. The message says why."""


def unread(tokens: Tokens) -> UnclearError:
    words = spell(tokens)
    return UnclearError(f'cannot check "{words if len(words) <= 60 else words[:57] + "..."}"')


def unread_limit(tokens: Tokens) -> UnclearError:
    return UnclearError(f"{unread(tokens)}, which limits the rule")
