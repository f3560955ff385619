"""A drill: an instructor's objectives, rules and knobs for one game."""

import codecs
import math
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

from drillkit._errors import DrillkitWarning, InputError, suggestion
from drillkit._event import Event
from drillkit._files import StrPath, check_version, read_bytes
from drillkit.tutor._assessor import attempts_in
from drillkit.tutor._attempt import Attempt, as_count, as_score
from drillkit.tutor._examples import Example, mismatches
from drillkit.tutor._judge import routes
from drillkit.tutor._knob import Knob, read_knobs
from drillkit.tutor._matcher import Matcher
from drillkit.tutor._review import doubts, located
from drillkit.tutor._rule import Rule
from drillkit.tutor._schema import (
    Difficulty,
    DrillFile,
    Game,
    Grading,
    Hints,
    Objective,
    Rounds,
    reads,
)
from drillkit.tutor._toml import line_of, read_toml, validate
from drillkit.tutor._values import as_id, as_number, show

FORMAT = 1
MAX_CHARACTERS = 1_000_000
_LOG_SUFFIXES = (".csv", ".tsv", ".jsonl", ".xlsx", ".parquet", ".gz", ".zip")


@dataclass(frozen=True, kw_only=True, eq=False)
class Drill:
    """An instructor's objectives, rules and knobs for one game. Make one with `load` or `parse`.

    >>> drill = Drill.parse('''
    ... format = 1
    ... id = "https://example.org/drills/fire"
    ... [objectives.report]
    ... [[rules]]
    ... id = "fast"
    ... objective = "report"
    ... deadline = { after = "alarm", expect = "radio", within = 30 }
    ... ''')
    >>> [attempt] = drill.assess([Event(2, "alarm"), Event(40, "radio")])
    >>> attempt.score, attempt.verdicts["fast"].message
    (0.0, "'radio' did not come within 30 s of 'alarm' at 2 s")
    """

    id: str
    title: str
    path: Path | None
    text: str = field(repr=False)  # the TOML source
    game: Game = field(repr=False)
    attempt: Rounds = field(repr=False)
    difficulty: Difficulty = field(repr=False)
    hints: Hints = field(repr=False)
    grade: Grading = field(repr=False)
    knobs: Mapping[str, Knob] = field(repr=False)
    objectives: Mapping[str, Objective] = field(repr=False)
    rules: Mapping[str, Rule] = field(repr=False)
    examples: tuple[Example, ...] = field(repr=False)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a drill file."""
        if Path(path).suffix.lower() in _LOG_SUFFIXES:
            raise InputError("this is a log, not a drill; give the .toml file first", path=path)
        return cls.parse(_read_text(path), path=path)

    @classmethod
    def parse(cls, text: str, *, path: StrPath | None = None) -> Self:
        """Read a drill's TOML. Errors name `path`, and the files in `[game]` lie relative to it."""
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"a drill has at most {MAX_CHARACTERS:,} characters; check that this is one",
                path=path,
            )
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        table = read_toml(text, path)
        if type(version := table.get("format")) is not int or version < 1:
            line = line_of(("format",), text)
            raise InputError("a drill must start with: format = 1", path=path, line=line)
        check_version("drill", version, FORMAT, path=path)
        file = validate(DrillFile, table, text, path)
        folder = Path(path).absolute().parent if path else Path()
        files = {key: folder / each for key, each in file.game if isinstance(each, Path)}
        return cls(
            id=file.id,
            title=file.title or file.id,
            path=Path(path) if path else None,
            text=text,
            game=file.game.model_copy(update=files),
            attempt=file.attempt,
            difficulty=file.difficulty,
            hints=file.hints,
            examples=file.examples,
            grade=file.grade,
            knobs=file.knobs,
            objectives={
                name: objective.model_copy(update={"title": objective.title or name})
                for name, objective in file.objectives.items()
            },
            rules={rule.id: rule for rule in file.rules},
        )

    def assess(self, events: Iterable[Event]) -> list[Attempt]:
        """Judge a whole session, and warn if any of its events were ignored."""
        if isinstance(events, Mapping):
            raise InputError("this is a whole log; assess one session of it, such as log['s1']")
        attempts, count = attempts_in(self, events)
        if count:
            warnings.warn(
                f"ignored {count} event{'s' * (count > 1)} outside any attempt, "
                "or ending another item",
                DrillkitWarning,
                stacklevel=2,
            )
        return attempts

    def doubts(self, events: Iterable[Event] | None = None) -> list[str]:
        """Return what is valid but probably a mistake, as messages with their file and line.

        Given a game's events, these are the types and fields that the drill reads and no event
        has. Given none, they are objectives that no rule judges and files that are missing.
        """
        return doubts(self, events)

    def check_examples(self) -> list[str]:
        """Run the drill's examples, and return a message for each result that is not expected."""
        return located(self, mismatches(self))

    def reported_attempt(
        self,
        responses: Mapping[str, float],
        *,
        number: int = 1,
        item: str | None = None,
        knobs: Mapping[str, object] | None = None,
        start: float = 0.0,
        end: float | None = None,
        hints: int = 0,
    ) -> Attempt:
        """Return a finished attempt that the game scored itself, from 0 to 1 for each objective.

        The attempt's score is the mean of those. `end` is by default `start`. `hints` is how many
        the game gave, each of which makes the responses count for less towards mastery.
        """
        if not isinstance(responses, Mapping) or not responses:
            raise InputError("responses must map at least one objective to a score from 0 to 1")
        scores = {
            self._known(name): as_score(score, f"the score for {show(name)}")
            for name, score in responses.items()
        }
        first, last = as_number(start), as_number(start if end is None else end)
        if first is None or last is None or last < first:
            raise InputError(
                f"start and end must be seconds, in that order, not {show(start)} and {show(end)}"
            )
        return Attempt(
            number=number,
            item=as_id(item),
            finished=True,
            score=math.fsum(scores.values()) / len(scores),
            verdicts={},
            responses=scores,
            knobs=read_knobs(self.knobs, knobs),
            start=float(first),
            end=float(last),
            hints=dict.fromkeys(scores, count) if (count := as_count(hints)) else {},
        )

    def _known(self, objective: str) -> str:
        """Return the name of an objective, or refuse it."""
        if not isinstance(objective, str) or objective not in self.objectives:
            remedy = suggestion(str(objective), self.objectives)
            raise InputError(f"unknown objective {show(objective)}; {remedy}")
        return objective

    @cached_property
    def _fields(self) -> set[str]:
        """The names of all the fields that the drill reads from events."""
        read = reads(self.attempt, self.difficulty, self.rules.values())
        return {*self.knobs, *(n for _, m, others in read for n in (*dict(m.fields), *others))}

    @cached_property
    def _routes(self) -> dict[str | None, list[tuple[int, int, tuple[tuple[int, Matcher], ...]]]]:
        """The rules that each event type concerns, by position. None stands for any other type."""
        each = [routes(rule) for rule in self.rules.values()]
        return {
            name: [(i, *r) for i, own in enumerate(each) if (r := own.get(name, own.get(None)))]
            for name in {None}.union(*each)
        }


def _read_text(path: StrPath) -> str:
    """Return a file's text. TOML is UTF-8, but Windows editors also save these other ways."""
    content = read_bytes(path)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", errors="replace")
    if b"\0" in content[:2]:
        return content.decode("utf-16-le" if content[0] else "utf-16-be", errors="replace")
    try:
        return content.decode()
    except UnicodeDecodeError:
        message = "this is not UTF-8, so it was read as Windows-1252; save it as UTF-8"
        warnings.warn(f"{path}: {message}", DrillkitWarning, stacklevel=3)
        return content.decode("cp1252", errors="replace")
