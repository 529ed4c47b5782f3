"""The errors a user can cause. Each message says what happened, where, and what to do."""


class GrudgelabError(Exception):
    """Base of every error that is shown as a plain message, without a traceback."""


class InputError(GrudgelabError):
    """A path, option or file cannot be used."""


class PredicateError(GrudgelabError):
    """Predicate text does not parse, or its regex is too slow."""


class NotReproducedError(GrudgelabError):
    """What was to be shrunk does not fail."""
