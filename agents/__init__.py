"""Characters that plan, perceive, talk to their surroundings and act ahead."""

__all__: list[str] = []
