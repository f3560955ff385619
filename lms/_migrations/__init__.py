"""The revisions of the outbox's tables. One that has been released never changes."""
