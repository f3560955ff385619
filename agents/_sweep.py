"""Breadth-first search: what A* comes to with equal costs, no numbers and no estimate.

It prepares nothing, so it ends a small search in less time than A* takes to start one.
"""

from itertools import islice

from drillkit.agents._problem import Problem


class Sweep:
    """It answers as an `AStar` does."""

    deep = False

    def __init__(self, problem: Problem, start: int, limit: int) -> None:
        self._problem, self._limit = problem, limit
        self.seen: dict[int, tuple[int, int] | None] = {start: None}  # with parent and step
        self._queue = [start]
        self._done = 0
        self.ended = self.gave_up = False
        self.steps: list[int] | None = None
        self.cost = 0.0

    def advance(self, nodes: int) -> int:
        """Work on at most this many nodes, and return how many it was."""
        parents, queue, rules = self.seen, self._queue, self._problem.rules
        (tested, wanted), first = self._problem.goal_bits, self._done
        if queue[0] & tested == wanted:
            self._arrive(queue[0])
            return 0
        for state in islice(queue, first, first + nodes):  # the queue grows meanwhile
            self._done += 1
            if len(queue) > self._limit:
                self.ended = self.gave_up = True
                return self._done - first
            for needed, values, rest in rules:
                if state & needed == values:
                    keep, add, index = rest
                    if (new := state & keep | add) not in parents:
                        parents[new] = state, index
                        if new & tested == wanted:
                            self._arrive(new)
                            return self._done - first
                        queue.append(new)
        self.ended = self._done == len(queue)
        return self._done - first

    def _arrive(self, state: int) -> None:
        self.ended, self.steps = True, []
        while parent := self.seen[state]:
            state, index = parent
            self.steps.append(index)
            self.cost += self._problem.floors[index]
        self.steps.reverse()

    @property
    def tried(self) -> int:
        """The operators that were applied to some state."""
        return sum(
            1 << index
            for needed, values, (_, _, index) in self._problem.rules
            if any(state & needed == values for state in self._queue)
        )
