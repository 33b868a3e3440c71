"""Train the tweet tagger and write its weights, or measure it beside spaCy on posts left out of training.

python training/tagger.py DATA [--measure report|tune]
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from tagger_data import Example, key, read_event, read_section
from tagger_measures import outcomes, table
from tagger_network import Rows, as_graph, fit, rows_of
from tagger_written import label_organizations, with_other_places, written_examples

from crisisrank.language.tagger import WEIGHTS, TweetTagger, load_tagger
from crisisrank.language.tagger_head import LOCATION

SWAPPED = 0.6  # the share of IDRISI's posts with a place that are also shown with other places
# A fold leaves out every third IDRISI event in alphabetical order, from the one numbered, and one section.
FOLDS = {"tune": [(1, "btc-b")], "report": [(0, "btc-g"), (2, "btc-h")]}
LOWER_CASE_STEP = 5  # one post in five is measured again in lower case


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


def measure(
    examples: Sequence[Example],
    rows: Sequence[Rows],
    folds: Sequence[Sequence[str]],
    pipelines: Sequence[str],
) -> None:
    peers = [load_tagger(name) for name in pipelines]
    as_typed, lowered = defaultdict(list), defaultdict(list)
    for left_out in folds:
        posts = [post for post in examples if post.source in left_out and post.text]
        for tagger in (TweetTagger(train(examples, rows, left_out)), *peers):
            as_typed[tagger.name] += outcomes(tagger, posts)
            lowered[tagger.name] += outcomes(tagger, posts[::LOWER_CASE_STEP], lower=True)
    print(f"As typed\n\n{table(as_typed)}\n\nIn lower case\n\n{table(lowered)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds idrisi/ and entities/")
    parser.add_argument("--measure", choices=FOLDS, help="print F1 on these folds, and write no weights")
    parser.add_argument(
        "--spacy", nargs="*", default=["en_core_web_sm"], help="the pipelines to compare with"
    )
    options = parser.parse_args()
    events = sorted(path.stem for path in options.data.glob("idrisi/*.jsonl"))
    if not (events and any(options.data.glob("entities/*.conll"))):
        parser.error(f"{options.data} must hold idrisi/*.jsonl and entities/*.conll; see docs/tagger.md")
    examples = read_examples(options.data)
    rows = [rows_of(example) for example in examples]
    if options.measure:
        folds = [[*events[first::3], section] for first, section in FOLDS[options.measure]]
        measure(examples, rows, folds, options.spacy)
    else:
        WEIGHTS.write_bytes(train(examples, rows))


if __name__ == "__main__":
    main()
