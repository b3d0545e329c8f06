"""`cluster` and `stable_ids`, word for word from the manual, with no regard for speed."""

import random
from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np


def key_order(key):
    if isinstance(key, tuple):
        return tuple(map(key_order, key))
    return (len(key), key) if isinstance(key, str | bytes) else key


def in_order_of_trust(pairs, scores, threshold, neutral):
    """In exact arithmetic, on the decimals that the numbers print as."""
    if neutral is None:
        neutral = 0.5 if 0 < threshold <= 1 else threshold
    *scores, threshold, neutral = (Fraction(str(x)) for x in [*scores, threshold, neutral])

    def rank(row):
        score = scores[row]
        is_last = min(neutral, threshold) <= score < max(neutral, threshold)
        distance = abs(score - (threshold if is_last else neutral))
        return is_last, -distance, score >= threshold, sorted(map(key_order, pairs[row])), row

    return sorted(range(len(scores)), key=rank)


def breaks_a_rule(keys, apart, one_per, agree, max_size):
    sources = [one_per[key] for key in keys if one_per.get(key) is not None]
    return (
        any(x in keys and y in keys for x, y in apart)
        or len(set(sources)) < len(sources)
        or len({agree.get(key) for key in keys} - {None}) > 1
        or len(keys) > (max_size or len(keys))
    )


def naive_cluster(
    keys, pairs, scores, threshold, together, apart, one_per, agree, max_size, neutral=None
):
    """The sets, the overruled rows, and for each row the sets of its two keys at its turn."""
    everyone = [*keys, *(key for pair in [*pairs, *together] for key in pair)]
    set_of = {key: frozenset([key]) for key in everyone}
    for x, y in together:
        joined = set_of[x] | set_of[y]
        if breaks_a_rule(joined, apart, one_per, agree, max_size):
            raise ValueError("cannot be together")
        set_of.update(dict.fromkeys(joined, joined))
    apart, overruled, met = list(apart), [], {}
    for row in in_order_of_trust(pairs, scores, threshold, neutral):
        x, y = pairs[row]
        met[row], joined = (set_of[x], set_of[y]), set_of[x] | set_of[y]
        if scores[row] < threshold:
            (overruled.append(row) if y in set_of[x] else apart.append((x, y)))
        elif breaks_a_rule(joined, apart, one_per, agree, max_size):
            overruled.append(row)
        else:
            set_of.update(dict.fromkeys(joined, joined))
    return set(set_of.values()), sorted(overruled), met


def naive_stable_ids(keys, labels, old, next_id):
    label_of = dict(zip(keys, labels, strict=True))
    shared = Counter((old[key], label_of[key]) for key in old if key in label_of)
    in_order = list(dict.fromkeys(label_of[key] for key in sorted(keys, key=key_order)))
    id_of = {}
    for old_id, label in sorted(shared, key=lambda x: (-shared[x], x[0], in_order.index(x[1]))):
        if label not in id_of and old_id not in id_of.values():
            id_of[label] = old_id
    for label in [label for label in in_order if label not in id_of]:
        id_of[label], next_id = next_id, next_id + 1
    return [id_of[label] for label in labels], next_id


def pairs_that_share_a_value(columns, max_bucket):
    for column in columns:
        for x, y in combinations(range(len(column)), 2):
            is_placeholder = column.count(column[x]) > (max_bucket or len(column))
            if column[x] == column[y] and column[x] not in (None, "") and not is_placeholder:
                yield x, y


def pairwise_f1(found, truth):
    """Over all pairs of records, from two columns of labels."""

    def pairs_within(labels):
        sizes = np.unique(labels, return_counts=True)[1]
        return (sizes * (sizes - 1) // 2).sum()

    found, truth = (np.unique(labels, return_inverse=True)[1] for labels in (found, truth))
    both = found * len(truth) + truth
    return 2 * pairs_within(both) / (pairs_within(found) + pairs_within(truth))


_LEVELS = [
    [0, 0.25, 0.5, 0.75, 1],
    [0.4, 0.6, 0.7, 0.8, 0.9, 1],
    [0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9],
    [0.75],
    [-1.7, -0.1, 0.1, 0.7, 0.9, 1.5, 2.3, 2.7],
]


class Case:
    """Few keys and few distinct scores, so that ties and clashes are common."""

    def __init__(self, seed):
        draw = random.Random(seed)
        count = draw.choice([3, 8, 20, 60])
        everyone = [f"k{number}" for number in range(count)]
        self.keys = draw.sample(everyone, draw.randrange(count + 1))
        self.pairs = [draw.choices(everyone, k=2) for _ in range(draw.randrange(5 * count))]
        levels = draw.choice(_LEVELS)
        self.scores = draw.choices(levels, k=len(self.pairs))
        self.threshold = draw.choice([0.5, 0.5, 0.3, 0.8])
        known = sorted({*self.keys, *(key for pair in self.pairs for key in pair)})
        wanted = draw.choice([0, 0, 2, 6]) if len(known) > 1 else 0
        self.apart = [draw.sample(known, 2) for _ in range(wanted)]
        self.one_per, self.agree = (
            {key: draw.choice([None, *range(values)]) for key in self.keys if used}
            for values, used in [(count, draw.random() < 0.5), (2, draw.random() < 0.4)]
        )
        self.max_size = draw.choice([None, None, 1, 3, 7])
        self.together = []
        for _ in range(draw.choice([0, 0, 1, 5])):
            self.together.append(draw.choices([*everyone, "new"], k=2))
            try:
                naive_cluster(self.keys, [], [], self.threshold, *self.rules())
            except ValueError:
                self.together.pop()
        self.neutral = draw.choice([None, None, 0, 0.6, self.threshold])

    def rules(self):
        return self.together, self.apart, self.one_per, self.agree, self.max_size

    def solved(self, rw):
        def columns(pairs):
            return [x for x, _ in pairs], [y for _, y in pairs]

        return rw.cluster(
            *columns(self.pairs),
            self.scores,
            threshold=self.threshold,
            neutral=self.neutral,
            keys=self.keys,
            together=columns(self.together),
            apart=columns(self.apart) if self.apart else None,
            one_per=list(self.one_per.values()) or None,
            agree=list(self.agree.values()) or None,
            max_size=self.max_size,
        )

    def expected(self):
        rows = self.pairs, self.scores
        return naive_cluster(self.keys, *rows, self.threshold, *self.rules(), self.neutral)
