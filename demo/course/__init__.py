"""The practice course: a small LMS for trials, with LTI 1.3 launches and a gradebook.

It shares no code with drillkit's side of LTI, and reaches it only over HTTP, as any LMS would.
"""

__all__: list[str] = []
