"""Reading what agents write to disk into events."""
