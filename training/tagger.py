"""Train the tweet tagger, or measure it beside spaCy on posts left out of training.

python training/tagger.py DATA [--measure report|tune]
"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path

from tagger_data import Example, key, read_event, read_section
from tagger_network import Rows, as_graph, fit, rows_of
from tagger_written import label_organizations, with_other_places, written_examples

from crisisrank.language.tagger import WEIGHTS
from crisisrank.language.tagger_head import LOCATION

SWAPPED = 0.6  # the share of IDRISI's posts with a place that are also shown with other places


def read_examples(data: Path) -> list[Example]:
    chance = random.Random(0)
    posts = [post for path in sorted(data.glob("idrisi/*.jsonl")) for post in read_event(path)]
    for post in posts:
        label_organizations(post)
    swapped = [with_other_places(p, chance) for p in posts if p.gold[LOCATION] and chance.random() < SWAPPED]
    sections = [post for path in sorted(data.glob("entities/*.conll")) for post in read_section(path)]
    return [example for example in (*posts, *sections, *swapped, *written_examples(chance)) if example.words]


def train(examples: Sequence[Example], rows: Sequence[Rows], left_out: Sequence[str] = ()) -> bytes:
    """A head that has seen neither the sources left out nor a model-written line with one of their names."""
    names = {key(n) for post in examples if post.source in left_out for kind in post.gold for n in kind}
    pairs = zip(examples, rows, strict=True)
    return as_graph(
        fit([r for post, r in pairs if post.source not in left_out and not post.borrowed & names])
    )
