"""Results and statements for the tests of reporting."""

from drillkit.lms import LearnerId, ObjectiveResult, Result

DRILL = "https://example.org/drills/fire"


def result(session="s1", score=0.9, *, learner="ann", objectives=("aim", "radio"), **changes):
    fields = {
        "learner": LearnerId("class 7", learner),
        "activity": DRILL,
        "title": "Kitchen fire",
        "session": session,
        "score": score,
        "passed": score >= 0.8,
        "duration": 61.5,
        "objectives": [
            ObjectiveResult(id=o, title=o, score=score, passed=True) for o in objectives
        ],
    }
    return Result(**fields | changes)


def results(count, score=0.9, **changes):
    return [result(f"s{n}", score, learner=f"l{n}", **changes) for n in range(count)]


def statement(**changes):
    return {
        "actor": {"account": {"homePage": "https://example.org", "name": "ann"}},
        "verb": {"id": "http://adlnet.gov/expapi/verbs/interacted"},
        "object": {"id": DRILL},
    } | changes


def grades(statements):
    """Return the learner and score of each overall statement, sorted."""
    return sorted(
        (each["actor"]["account"]["name"], each["result"]["score"]["scaled"])
        for each in statements
        if each["object"]["id"] == DRILL
    )
