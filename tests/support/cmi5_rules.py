"""The numbered requirements of cmi5 that bind the statements of an assignable unit."""

import re

VERBS = "http://adlnet.gov/expapi/verbs/"
CONTEXT = "https://w3id.org/xapi/cmi5/context"
DEFINED, MOVE_ON = f"{CONTEXT}/categories/cmi5", f"{CONTEXT}/categories/moveon"
SESSION_ID, MASTERY = f"{CONTEXT}/extensions/sessionid", f"{CONTEXT}/extensions/masteryscore"
UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
DURATIONS = {
    "terminated": "9.5.4.1-1",
    "completed": "9.5.4.1-2",
    "passed": "9.5.4.1-3",
    "failed": "9.5.4.1-4",
}


def verb_of(statement):
    return statement["verb"]["id"].removeprefix(VERBS)


def contains(given, template):
    if isinstance(template, dict):
        return isinstance(given, dict) and all(
            key in given and contains(given[key], value) for key, value in template.items()
        )
    if isinstance(template, list):
        return isinstance(given, list) and all(each in given for each in template)
    return given == template


def broken(statement, session):
    """Return the numbers of the requirements that a statement breaks, coming next in a session."""
    verb, context = verb_of(statement), statement.get("context", {})
    result, extensions = statement.get("result", {}), context.get("extensions", {})
    categories = {each["id"] for each in context.get("contextActivities", {}).get("category", [])}
    score, mark = result.get("score", {}), session.data.get("masteryScore")
    marked = "scaled" in score and mark is not None
    said, ever = session.verbs, session.registration.verbs
    judged, mode = verb in ("passed", "failed"), session.data["launchMode"]
    rules = {
        "11.0.0.0-3": session.read_preferences,
        "10.2.1.0-4": session.read_data,
        "9.1.0.0-1": re.fullmatch(UUID, statement.get("id", "")),
        "9.7.0.0-1": "timestamp" in statement,
        "9.7.0.0-2": statement.get("timestamp", "Z").endswith(("Z", "+00:00")),
        "6.3.0.0-1": verb != "voided",
        "8.1.3.0-3": statement["actor"] == session.registration.actor,
        "9.6.1.0-1": context.get("registration") == session.registration.id,
        "9.6.3.1-4": extensions.get(SESSION_ID) == session.id,
        "10.2.1.0-6": contains(context, session.data["contextTemplate"]),
        "9.3.0.0-4": said or verb == "initialized",
        "9.3.0.0-5": "terminated" not in said,
        "9.6.2.1-1": DEFINED in categories or verb not in ("initialized", *DURATIONS),
        "9.6.2.2-2": MOVE_ON not in categories or result.keys() & {"success", "completion"},
    }
    if DEFINED in categories:
        rules |= {
            "9.3.0.0-1": verb in ("initialized", *DURATIONS),
            "8.1.5.0-6": statement["object"]["id"] == session.registration.activity,
            "10.2.2.0-9": mode != "Browse" or verb in ("initialized", "terminated"),
            "10.2.2.0-11": mode != "Review" or verb in ("initialized", "terminated"),
            "9.3.0.0-2": verb not in said,
            "9.3.0.0-3": not judged or not {"passed", "failed"} & set(said) - {verb},
            "9.3.0.0-6": verb != "completed" or verb not in ever,
            "9.3.0.0-7": verb != "passed" or verb not in ever,
            "9.3.0.0-8": verb != "failed" or "passed" not in ever,
            "9.3.4.0-2": not (verb == "passed" and marked) or score["scaled"] >= mark,
            "9.3.5.0-2": not (verb == "failed" and marked) or score["scaled"] < mark,
            "9.6.3.2-2": not marked or extensions.get(MASTERY) == mark,
            "9.5.1.0-2": judged or not score,
            "9.5.1.0-3": "raw" not in score or {"min", "max"} <= score.keys(),
            "9.5.2.0-1": verb != "passed" or result.get("success") is True,
            "9.5.2.0-2": verb != "failed" or result.get("success") is False,
            "9.5.2.0-3": judged or "success" not in result,
            "9.5.3.0-1": verb != "completed" or result.get("completion") is True,
            "9.5.3.0-2": verb == "completed" or "completion" not in result,
            "9.6.2.2-1": MOVE_ON in categories or not result.keys() & {"success", "completion"},
        }
        rules |= {number: verb != v or "duration" in result for v, number in DURATIONS.items()}
    return [number for number, kept in rules.items() if not kept]
