"""Graded sessions, their store and their reports."""
