"""Rebuilds the knowledge and the example that oncograph carries: `python -m tools.builtin_data`."""
