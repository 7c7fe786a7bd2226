"""Which methods are compared with which, when the reference may be a whole sweep."""

from collections import Counter

from rogeo.experiment.storage.manifest import MethodEntry

Pair = tuple[str, str]  # a method, and the method that it is compared with
Methods = dict[str, MethodEntry]  # The keys are the methods' names without the seed.


def members(methods: Methods, name: str) -> list[str]:
    """The method of this name, or all points of the sweep that has it."""
    return [name] if name in methods else [m for m, own in methods.items() if own.family == name]


def pairs_with(methods: Methods, reference: str) -> list[Pair]:
    """Each other method with the reference.

    If that is a sweep, a method meets the points whose values it shares. If it shares none, it
    meets the last point, unless it is itself swept along the same parameter.
    """
    points, pairs = members(methods, reference), list[Pair]()
    for name, method in methods.items():
        if name in points:
            continue
        equal = [point for point in points if _has_values_of(method, methods[point])]
        is_swept_too = reference not in methods and method.swept.keys() & methods[points[0]].swept
        opponents = equal if equal or is_swept_too else [points[-1]]
        pairs += [(name, point) for point in opponents]
    return pairs


def equal_pairs(methods: Methods, sweep: str) -> list[Pair]:
    """The pairs in which a method has a value of the sweep's own parameters."""
    pairs = pairs_with(methods, sweep) if sweep not in methods else []
    return [(name, point) for name, point in pairs if _has_values_of(methods[name], methods[point])]


def sole_opponents(pairs: list[Pair]) -> dict[str, str]:
    """The opponent of each method that has just one."""
    counts = Counter(method for method, _ in pairs)
    return {method: opponent for method, opponent in pairs if counts[method] == 1}


def _has_values_of(method: MethodEntry, point: MethodEntry) -> bool:
    """Whether the method has any of the point's swept parameters, and each at the same value."""
    shared = method.params.keys() & point.swept.keys()
    return bool(shared) and all(method.params[key] == point.swept[key] for key in shared)
