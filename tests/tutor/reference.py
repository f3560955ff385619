"""The drill rules as the manual states them: whole attempts, plain loops, no state.

Rules are the dictionaries that TOML gives. Times and values are whole numbers.
"""

from statistics import mean


def matches(matcher, event):
    for name, allowed in ({"type": matcher} if isinstance(matcher, str) else matcher).items():
        value = event.get(name)
        if isinstance(allowed, dict):
            if not isinstance(value, int) or not within(allowed, value):
                return False
        elif value not in (allowed if isinstance(allowed, list) else [allowed]):
            return False
    return True


def within(bounds, value):
    return bounds.get("min", value) <= value <= bounds.get("max", value)


def passes(rule, events):
    """Return True, False, or None with nothing to judge."""

    def where(matcher):
        return [i for i, event in enumerate(events) if matches(matcher, event)]

    if steps := rule.get("sequence"):
        rest = iter(events)
        return all(any(matches(step, event) for event in rest) for step in steps)
    if "never" in rule:
        return not where(rule["never"])
    if spec := rule.get("count"):
        return within(spec, len(where(spec["event"])))
    if spec := rule.get("deadline"):
        results = [
            any(j > i and events[j].time - events[i].time <= spec["within"] for j in answers)
            for answers in [where(spec["expect"])]
            for i in where(spec["after"])
        ]
    elif spec := rule.get("precede"):
        found, name = where(spec["event"]), spec.get("on_change")
        results = [
            any(max(last, 0) <= j < i for j in where(spec["needs"]))
            or bool(name and last >= 0 and events[last].get(name) == events[i].get(name))
            for last, i in zip([-1, *found], found, strict=False)
        ]
    else:
        spec = rule["threshold"]
        values = [events[i].get(spec["field"]) for i in where(spec["event"])]
        if not all(isinstance(value, int) for value in values):
            return False
        ways = {"min": min, "max": max, "mean": mean, "sum": sum, "last": lambda v: v[-1]}
        if values and spec["aggregate"] != "each":
            values = [ways[spec["aggregate"]](values)]
        results = [within(spec, value) for value in values]
    return all(results) if results else None


def windows(between, events):
    if not between:
        return [events]
    found, current = [], None
    for event in events:
        if current is not None:
            current.append(event)
            if matches(between[1], event):
                current = None
        if current is None and matches(between[0], event):
            found.append(current := [event])
    return found


def matchers(rule):
    found = [*rule.get("between", []), *rule.get("sequence", [])]
    for kind in ("deadline", "precede", "count", "threshold"):
        spec = rule.get(kind, {})
        found += [spec[key] for key in ("after", "expect", "event", "needs") if key in spec]
    return [*found, rule["never"]] if "never" in rule else found


def outcome(rule, events):
    between, per = rule.get("between"), rule.get("per")
    if not per:
        results = [passes(rule, window) for window in windows(between, events)]
    else:
        results = []
        for value in {event.get(per) for event in events} - {None}:
            for window in windows(between, [e for e in events if e.get(per) in (value, None)]):
                own = [event for event in window if event.get(per) == value]
                named = any(matches(m, event) for m in matchers(rule) for event in own)
                if named or (own and passes(rule, [])):
                    results.append(passes(rule, own))
    return "fail" if False in results else "pass" if True in results else "not_observed"


def split(events, begin="begin", end="end"):
    """Return each attempt's events with whether it was finished, and how many were ignored."""
    attempts, ignored, current = [], 0, None
    for event in events:
        if event.type == begin:
            attempts.append(current := {"events": [event], "finished": False})
        elif current is None:
            ignored += 1
        elif event.type != end:
            current["events"].append(event)
        elif len({event.get("level"), current["events"][0].get("level")} - {None}) == 2:
            ignored += 1
        else:
            current["events"].append(event)
            current["finished"], current = True, None
    return attempts, ignored


def score(rules, outcomes, finished):
    failed = [rule for rule in rules if outcomes[rule["id"]] == "fail"]
    passed = [rule for rule in rules if outcomes[rule["id"]] == "pass"]
    if not finished:
        return 0 if failed else None
    if any(rule["critical"] for rule in failed):
        return 0
    total = sum(rule["weight"] for rule in passed + failed)
    return sum(rule["weight"] for rule in passed) / total if total else None
