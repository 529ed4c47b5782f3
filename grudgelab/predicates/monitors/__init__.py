"""One small state machine for each form of rule. Acts reach them in order, outcomes known."""
