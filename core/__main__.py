"""`python -m drillkit` runs the `drillkit` command."""

from importlib.metadata import distribution

if __name__ == "__main__":
    # Through the entry point, because the core imports no other package of drillkit.
    distribution("drillkit").entry_points["drillkit"].load()()
