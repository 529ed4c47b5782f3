"""The shipped notebooks: their parameters, running them unattended, and opening them."""
