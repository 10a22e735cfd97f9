"""Random changes to what a model looks at."""

import copy
import random

from tools.tuning.seeds import Spec, counted_lanes, terms

BYTE_TERMS = terms(
    "none:0 recent:ff recent:ff00 recent:ff0000 recent:ff000000 recent:ffff recent:ffff00 recent:ffff0000 "
    "recent:e0 recent:f000 recent:e0e0e0 older:ff older:ff00 older:ffff older:ffff0000 older:ff000000 "
    "older:ffffffff oldest:ffff"
)
OTHER_TERMS = terms(
    "word:ffffffff last_word:ffffffff word_before:ffffffff above:ff above:ff00 above:ffff above:ff0000 "
    "above:f0f0f0 above:ff0000ff column:3 column:ffff followers:ff00 followers:ffff followers:ffffff "
    "followers:ffffffff pair_followers:ff00 pair_followers:ffff pair_followers:ffffff00 guess:ff guess:ffff "
    "guess:ff00ff kinds:ff kinds:fff kinds:fffff kinds:ffffffff brackets:ff brackets:ffff trend:ff trend:fc "
    "trend:ff00 trend:fc00 trend:ff0000 trend:ff000000 field:ff field:ff00 field:ff0000 field:ffffff "
    "field:ff00ffff"
)
KEY_LENGTHS = (3, 4, 5, 6, 7, 8, 10, 12)
DEEPEST_TREE, SHALLOWEST_FIRST_TREE = 8, 4


def vary(spec: Spec, dice: random.Random, keep_first_tree: bool) -> Spec:
    """Change one term, move one boundary between trees, or change a selector or a match's key."""
    spec = copy.deepcopy(spec)
    trees, mixer = spec["contexts"], spec.get("mixer", {})
    lanes = [(number, depth) for number, tree in enumerate(trees) for depth in range(len(tree))]
    number, depth = dice.choice(lanes[len(trees[0]) * keep_first_tree :])
    move = dice.random() if mixer else 1.0
    if move < 0.04:
        spec["matches"][dice.randrange(len(spec["matches"]))] = dice.choice(KEY_LENGTHS)
    elif move < 0.16:
        mixer["selectors"][dice.randrange(len(mixer["selectors"]))] = dice.choice(BYTE_TERMS + OTHER_TERMS)
    elif move < 0.26 and depth >= (1 if number else SHALLOWEST_FIRST_TREE):
        trees[number : number + 1] = [trees[number][:depth], trees[number][depth:]]
    elif move < 0.26 and number > keep_first_tree and len(trees[number - 1] + trees[number]) <= DEEPEST_TREE:
        trees[number - 1 : number + 1] = [trees[number - 1] + trees[number]]
    else:
        trees[number][depth] = dice.choice(BYTE_TERMS + OTHER_TERMS if mixer else BYTE_TERMS)
    if mixer:
        mixer["counted_lanes"] = counted_lanes(trees)
    return spec
