"""Seeded planning problems in which every step costs 1.

Each is (facts, operators, goal). Facts and the goal map names to true or false. An operator is
(name, preconditions, effects), with two more such mappings.
"""

from itertools import pairwise, permutations


def at_random(rng, facts, operators):
    """Operators with 1 to 3 preconditions and effects, drawn evenly. Some have no plan."""
    names = [f"F{n}" for n in range(facts)]

    def draw(least, most):
        return {name: rng.random() < 0.5 for name in rng.sample(names, rng.randint(least, most))}

    start = {name: rng.random() < 0.5 for name in names}
    goal = {name: not start[name] for name in rng.sample(names, 3)}
    return start, [(f"Op{n}", draw(1, 3), draw(1, 3)) for n in range(operators)], goal


def _problem(true, operators, goal):
    """Build a problem from what is true, and operators as (name, needs, adds, removes)."""
    names = {name for _, *lists in operators for each in lists for name in each}
    return (
        {name: name in true for name in sorted({*names, *true, *goal})},
        [
            (name, _all(needs), dict.fromkeys(removes, False) | _all(adds))
            for name, needs, adds, removes in operators
        ],
        _all(goal),
    )


def _all(names):
    return dict.fromkeys(names, True)


def quest(rng, rooms, items):
    """Rooms behind locked doors, with keys and items. Bring half the items home."""
    operators = []
    for room in range(1, rooms):
        before, key = rng.randrange(room), []
        if rng.random() < 0.4:
            key = [f"Key{room}"]
            operators.append((f"TakeKey{room}", [f"In{rng.randrange(room)}"], key, []))
        for a, b in permutations((before, room)):
            operators.append((f"Go{a}_{b}", [f"In{a}", *key], [f"In{b}"], [f"In{a}"]))
    for item in range(items):
        operators.append((f"Take{item}", [f"In{rng.randrange(rooms)}"], [f"Has{item}"], []))
    return _problem({"In0"}, operators, ["In0", *(f"Has{n}" for n in range(0, items, 2))])


def blocks(rng, count):
    """Restack blocks with one hand."""

    def towers():
        order, cut = rng.sample(range(count), count), rng.randrange(1, count)
        return order[:cut], order[cut:]

    operators = []
    for a in range(count):
        held, down = [f"Held{a}"], [f"Clear{a}", f"Table{a}", "Free"]
        operators += [(f"Lift{a}", down, held, down), (f"Drop{a}", held, down, held)]
    for a, b in permutations(range(count), 2):
        held, on = [f"Held{a}", f"Clear{b}"], [f"Clear{a}", f"On{a}_{b}", "Free"]
        operators += [(f"Unstack{a}_{b}", on, held, on), (f"Stack{a}_{b}", held, on, held)]
    true = {"Free"}
    for tower in towers():
        true |= {f"Clear{tower[0]}", f"Table{tower[-1]}"}
        true |= {f"On{a}_{b}" for a, b in pairwise(tower)}
    return _problem(true, operators, [f"On{a}_{b}" for t in towers() for a, b in pairwise(t)])


def gripper(rng, balls):
    """Carry balls to the next room with two hands."""
    operators = [(f"Go{b}", [f"In{a}"], [f"In{b}"], [f"In{a}"]) for a, b in ("AB", "BA")]
    for ball in range(balls):
        for room, hand in ("AL", "AR", "BL", "BR"):
            here, held, lying = f"In{room}", [f"{hand}{ball}"], [f"{room}{ball}", f"Free{hand}"]
            operators.append((f"Pick{ball}{room}{hand}", [here, *lying], held, lying))
            operators.append((f"Drop{ball}{room}{hand}", [here, *held], lying, held))
    rng.shuffle(operators)
    true = {"InA", "FreeL", "FreeR", *(f"A{ball}" for ball in range(balls))}
    return _problem(true, operators, [f"B{ball}" for ball in range(balls)])


def delivery(rng, towns, parcels):
    """Two lorries take parcels between towns."""
    operators, true, goal = [], set(), []
    for lorry in "XY":
        true.add(f"{lorry}{rng.randrange(towns)}")
        for a, b in permutations(range(towns), 2):
            here = [f"{lorry}{a}"]
            operators.append((f"Drive{lorry}{a}_{b}", here, [f"{lorry}{b}"], here))
    for parcel in range(parcels):
        source, target = rng.sample(range(towns), 2)
        true.add(f"P{parcel}_{source}")
        goal.append(f"P{parcel}_{target}")
        for lorry in "XY":
            for town in range(towns):
                here, lying, aboard = f"{lorry}{town}", [f"P{parcel}_{town}"], [f"P{parcel}{lorry}"]
                operators.append((f"Load{parcel}{here}", [here, *lying], aboard, lying))
                operators.append((f"Unload{parcel}{here}", [here, *aboard], lying, aboard))
    return _problem(true, operators, goal)
