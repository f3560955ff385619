"""Drills, assessment and the learner model."""
