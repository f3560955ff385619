"""An office fire drill: the game, its coach, and simulated trainees who play it."""

from drillkit.demo.fire._simulated import play_session

__all__ = ["play_session"]
