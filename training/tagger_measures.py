"""Precision, recall and F1 of taggers on each post's set of names."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from tagger_data import Example, key

from crisisrank.language.minilm import BATCH_SIZE, load_minilm
from crisisrank.language.tagger import SpacyTagger, Tagger
from crisisrank.language.tagger_head import LOCATION, ORGANIZATION


@dataclass(frozen=True)
class Outcome:
    """What one tagger found in one post. A post of IDRISI is judged on places, any other on organisations."""

    post: Example
    found: set[str]

    @property
    def gold(self) -> set[str]:
        return set(map(key, self.post.gold[judged_kind(self.post.source)]))

    def outside_tags(self) -> "Outcome":
        """Without the extra names that stand only in handles and in hashtags of several words."""
        words, tagged = self.post.words, set(self.post.tagged)
        rest = key("".join("|" if number in tagged else word for number, word in enumerate(words)))
        return Outcome(self.post, {name for name in self.found if name in rest or name in self.gold})


def judged_kind(source: str) -> int:
    return ORGANIZATION if source.startswith("btc-") else LOCATION


def outcomes(tagger: Tagger, posts: Sequence[Example], lower: bool = False) -> Iterator[Outcome]:
    for start in range(0, len(posts), BATCH_SIZE):
        batch = posts[start : start + BATCH_SIZE]
        texts = ["".join(post.words).lower() if lower else "".join(post.words) for post in batch]
        readings = [] if isinstance(tagger, SpacyTagger) else load_minilm().read(texts)
        for post, names in zip(batch, tagger.tag(texts, readings), strict=True):
            found = (names.locations, names.organizations)[judged_kind(post.source)]
            yield Outcome(post, set(map(key, found)))


def table(results: Mapping[str, Sequence[Outcome]]) -> str:
    """Markdown, with a column for each tagger."""
    lines = [["F1 (precision, recall)", *results], ["---"] * (1 + len(results))]
    places = [[o for o in run if judged_kind(o.post.source) == LOCATION] for run in results.values()]
    lines.append([f"locations, all {len(places[0])} posts", *map(_scores, places)])
    lines.append(["the same, outside tags", *(_scores([o.outside_tags() for o in run]) for run in places)])
    for source in sorted({outcome.post.source for run in results.values() for outcome in run}):
        runs = [[outcome for outcome in run if outcome.post.source == source] for run in results.values()]
        kind = "locations" if judged_kind(source) == LOCATION else "organisations"
        lines.append([f"{kind}, {source}", *map(_scores, runs)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _scores(run: Sequence[Outcome]) -> str:
    right = sum(len(outcome.found & outcome.gold) for outcome in run)
    found = max(1, sum(len(outcome.found) for outcome in run))
    gold = max(1, sum(len(outcome.gold) for outcome in run))
    return f"{2 * right / (found + gold):.3f} ({right / found:.2f}, {right / gold:.2f})"
