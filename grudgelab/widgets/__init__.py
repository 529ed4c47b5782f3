"""Views of results for a notebook. They call the engine and decide nothing."""
