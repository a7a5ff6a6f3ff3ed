"""Pairwise testing: a small set of cases that covers every pair of values."""

import itertools
import random


def cover_pairs(factors, seed):
    """`factors` maps names to values. Returns cases that map each name to one value."""
    rng = random.Random(seed)
    values = [[(name, value) for value in values] for name, values in factors.items()]
    values.sort(key=len, reverse=True)
    pairs = [pair for two in itertools.combinations(values, 2) for pair in itertools.product(*two)]
    rng.shuffle(pairs)
    pairs.sort(key=lambda pair: -len(factors[pair[0][0]]) * len(factors[pair[1][0]]))  # the rarest come first
    covered, cases = set(), []

    for pair in pairs:
        if frozenset(pair) in covered:
            continue
        case = dict(pair)
        for choices in rng.sample(values, len(values)):
            name, value = min(
                rng.sample(choices, len(choices)),
                key=lambda choice: sum(frozenset((choice, chosen)) in covered for chosen in case.items()),
            )
            case.setdefault(name, value)
        covered.update(map(frozenset, itertools.combinations(case.items(), 2)))
        cases.append({name: case[name] for name in factors})
    return cases
