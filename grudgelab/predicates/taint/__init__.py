"""Recognising text from a result in the arguments of a later call."""
