"""The predicate language and its one evaluator."""
