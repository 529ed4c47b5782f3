"""Asking a model: one client over several providers. Nothing here runs unless one is named."""

from grudgelab.models.connecting import connect
from grudgelab.models.failures import BudgetSpentError, ModelError, UnusableAnswerError
from grudgelab.models.model import Model
from grudgelab.models.prompts import Message, Prompt

__all__ = [
    "BudgetSpentError",
    "Message",
    "Model",
    "ModelError",
    "Prompt",
    "UnusableAnswerError",
    "connect",
]
