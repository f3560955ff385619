"""Acting on what a predictor expects."""

from collections.abc import Callable, MutableMapping
from inspect import signature
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

from drillkit import InputError
from drillkit._errors import suggestion
from drillkit.agents._entity import Entity
from drillkit.agents._environment import Environment
from drillkit.agents._machine import StateMachine

if TYPE_CHECKING:
    from drillkit.learn import Stream


class Anticipation:
    """Watches the chance of an event within so many seconds, and says when it is expected.

    It becomes `active` when the chance reaches `rise`, and stays so until the chance is below
    `fall`, by default half of `rise`. The gap keeps a chance that wavers from making a character
    dither. The game feeds the stream; any number of anticipations can share it.

    >>> from drillkit import Event
    >>> from drillkit.learn import train
    >>> raids = [Event(t + 2 * n, ["bark", "raid"][n]) for t in range(0, 3000, 30) for n in (0, 1)]
    >>> stream, facts = train({"s1": raids}, kind="counts").stream(), {}
    >>> raid = Anticipation(stream, "raid", within=5).to_fact(facts, "RaidLikely")
    >>> stream.observe(Event(0, "bark"))
    >>> raid.update(now=0.5), facts
    (True, {'RaidLikely': True})
    """

    def __init__(
        self,
        stream: "Stream",
        type: str,
        *,
        within: float,
        actor: str | None = None,
        target: str | None = None,
        rise: float = 0.5,
        fall: float | None = None,
    ) -> None:
        if not callable(getattr(stream, "chance", None)):
            raise InputError(f"expected a stream, as from `model.stream()`, not {stream!r:.100}")
        if not _up_to(rise, 1):
            raise InputError(f"`rise` must be a chance above 0 and at most 1, not {rise!r}")
        if fall is not None and not _up_to(fall, rise):
            raise InputError(f"`fall` must be above 0 and at most `rise`, {rise}, not {fall!r}")
        stream.chance(type, within=within, actor=actor, target=target)  # it checks the question
        self.stream = stream
        self.type, self.within, self.actor, self.target = type, within, actor, target
        self.rise = rise
        self.fall = rise / 2 if fall is None else fall
        self.chance = 0.0  # at the last update
        self.active = False
        self._listeners: list[Callable[[bool], object]] = []

    def update(self, *, now: float | None = None) -> bool:
        """Ask the stream at the game's time `now`, pass on any change, and return `active`."""
        self.chance = self.stream.chance(
            self.type, within=self.within, actor=self.actor, target=self.target, now=now
        )
        active = bool(self.chance >= (self.fall if self.active else self.rise))
        if active is not self.active:
            self.active = active
            for listener in tuple(self._listeners):
                listener(active)
        return active

    def on_change(self, function: Callable[[bool], object]) -> Self:
        """Call a function with `active` whenever that changes, and at once if it is true now."""
        if not callable(function):
            raise InputError(f"expected a function of `active`, not {function!r:.100}")
        self._listeners.append(function)
        if self.active:
            function(True)
        return self

    def to_fact(self, facts: MutableMapping[str, Any], name: str) -> Self:
        """Set a fact to `active`, now and on every change, in `Executor.facts` or a blackboard."""
        if not isinstance(facts, MutableMapping):
            raise InputError(f"expected an executor's `facts` or a dict, not {facts!r:.100}")
        facts[name] = self.active
        return self.on_change(lambda active: facts.__setitem__(name, active))

    def to_event(self, machine: StateMachine, rise: str, fall: str | None = None) -> Self:
        """Send a state machine one event on becoming active, and perhaps another on ceasing."""
        for event in (rise,) if fall is None else (rise, fall):
            if event not in machine.chart.events:
                known = sorted(machine.chart.events)
                raise InputError(f"unknown event {event!r}; {suggestion(str(event), known)}")
        return self._either(rise, fall, machine.send)

    def to_message(
        self, sender: Entity | Environment, rise: str, fall: str | None = None, **address: Any
    ) -> Self:
        """Send one type of message on becoming active, and perhaps another on ceasing.

        `address` holds options of `send`, such as `kind` and `range`. The payload has the `chance`.
        """
        options = [*signature(sender.send).parameters][2:]
        for name in address:
            if name not in options:
                raise InputError(f"`send` has no option {name!r}; {suggestion(name, options)}")
        return self._either(
            rise, fall, lambda type: sender.send(type, {"chance": self.chance}, **address)
        )

    def _either(self, rise: str, fall: str | None, send: Callable[[str], object]) -> Self:
        def tell(active: bool) -> None:
            if (name := rise if active else fall) is not None:
                send(name)

        return self.on_change(tell)


def _up_to(chance: object, most: float) -> bool:
    return isinstance(chance, Real) and 0 < float(chance) <= most
