"""How a stage abstains."""


class UnclearError(Exception):
    """No safe check exists for a clause. The message says why."""
