"""The game's clock, as behaviours count it."""

SLACK = 1e-9  # seconds; ten frames of 0.1 s add up to a little less than 1
