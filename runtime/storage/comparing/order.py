"""Sibling order: detecting moves, and merging the moves of two sides."""

from bisect import bisect_left


def stayed(before: list[int], after: list[int]) -> set[int]:
    """The largest set of items that have the same relative order in both lists. The others count as moved."""
    rank = {item: place for place, item in enumerate(before)}
    # Longest increasing subsequence, in O(n log n): difflib would be quadratic with 100,000 siblings.
    tails: list[int] = []
    previous: dict[int, int] = {}
    for place in (rank[item] for item in after if item in rank):
        at = bisect_left(tails, place)
        previous[place] = tails[at - 1] if at else -1
        tails[at : at + 1] = [place]
    found, place = set(), tails[-1] if tails else -1
    while place >= 0:
        found.add(before[place])
        place = previous[place]
    return found


def merged_order(wanted: set[int], base: list[int], ours: list[int], theirs: list[int]) -> tuple[list[int], list[int]]:
    """The merged order of `wanted`, and the conflicts: items that one side moved up and the other down.

    Conflicting items are placed as in ours. Otherwise the result is the same whichever side is ours.
    """
    sides = [[item for item in side if item in wanted] for side in (ours, theirs)]
    moved = [set(side) - stayed(base, side) for side in sides]
    fixed = [item for item in base if item in wanted and item not in moved[0] and item not in moved[1]]
    gaps_after = {item: gap for gap, item in enumerate(fixed, 1)}

    def gaps(items: list[int]) -> dict[int, int]:
        """For each item, the number of unmoved items up to and including it."""
        found, gap = {}, 0
        for item in items:
            gap = gaps_after.get(item, gap)
            found[item] = gap
        return found

    was, (our_gaps, their_gaps), contested = gaps(base), map(gaps, sides), []
    for item in [item for item in sides[0] if item in moved[0] and item in moved[1]]:
        our_way, their_way = our_gaps[item] - was.get(item, 0), their_gaps[item] - was.get(item, 0)
        if our_way * their_way < 0:
            contested.append(item)
        # If both sides moved it in the same direction, take the longer move.
        moved[our_way * their_way < 0 or abs(our_way) >= abs(their_way)].discard(item)
    runs: dict[int, tuple[list[int], list[int]]] = {}
    for side, places in enumerate((our_gaps, their_gaps)):
        for item in sides[side]:
            if item in moved[side]:
                runs.setdefault(places[item], ([], []))[side].append(item)
    order: list[int] = []
    for gap in range(len(fixed) + 1):
        order += [item for run in sorted(runs.get(gap, ())) for item in run] + fixed[gap : gap + 1]
    return order + sorted(wanted.difference(order)), contested
