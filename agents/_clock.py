"""The game's clock, as behaviours count it."""

from drillkit import InputError

SLACK = 1e-9  # seconds; ten frames of 0.1 s add up to a little less than 1


def bad_step(dt: object) -> InputError:
    return InputError(f"`dt` must be the seconds since the last frame, 0 or more, not {dt!r}")
