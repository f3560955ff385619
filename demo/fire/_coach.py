"""A coach who asks the predictor what may happen next, and warns before a likely mistake."""

from collections import defaultdict

from drillkit import Event
from drillkit.learn import Model, Stream

WARNINGS = {
    "wrong_agent": "Wait! Does that extinguisher suit this fire?",
    "pin_in": "Remember the pin before you squeeze.",
    "not_aimed": "Aim at the base before you squeeze.",
    "burnt": "Careful. Keep back from the flames.",
}
WORRYING = 0.2  # the chance of a mistake at which the coach speaks
AHEAD = 4  # events
UNLIKELY = 0.01  # a future with less chance than this is not followed


class Coach:
    """Follows one player's events. The stream learns, so it comes to know their habits."""

    def __init__(self, predictor: Model) -> None:
        self._stream = predictor.stream(learn=True)
        self.forecast: list[tuple[str, float]] = []  # the likeliest next events
        self.risks = dict.fromkeys(WARNINGS, 0.0)  # each mistake's chance in the events ahead

    @property
    def worry(self) -> str | None:
        """The mistake to warn of, if any is likely enough."""
        mistake = max(self.risks, key=lambda each: self.risks[each])
        return mistake if self.risks[mistake] >= WORRYING else None

    def observe(self, event: Event) -> None:
        self._stream.observe(event)
        self.forecast = self._stream.predict().top(4)
        risks = _first_mistakes(self._stream, event.time, AHEAD, 1.0)
        self.risks = {mistake: risks[mistake] for mistake in WARNINGS}


def _first_mistakes(stream: Stream, now: float, ahead: int, chance: float) -> dict[str, float]:
    """Return each mistake's chance of being the first, by trying the likely futures in forks."""
    risks: dict[str, float] = defaultdict(float)
    for type, next_chance in stream.predict().types.items():
        if type in WARNINGS:
            risks[type] += chance * next_chance
        elif ahead > 1 and chance * next_chance >= UNLIKELY:
            what_if = stream.fork(learn=False)
            what_if.observe(Event(now, type))
            for later, risk in _first_mistakes(
                what_if, now, ahead - 1, chance * next_chance
            ).items():
                risks[later] += risk
    return risks
