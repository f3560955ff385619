"""Predict what happens next in a game."""
