"""A small drill with simulated play."""
