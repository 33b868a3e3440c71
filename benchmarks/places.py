"""How many of the gazetteer's points are on the right spot, and how many mentions get one.

    python benchmarks/places.py DATA --work FOLDER

DATA holds fire2016/posts.jsonl.

The sample is of distinct names, so that one much-named capital cannot carry the figure. A point is right
when it is in the town or district that most of the name's posts mean, or within 25 km of it.
places-verdicts.tsv has model-labelled verdicts; a name and point that it lacks are printed, to be judged
and added.
"""

import csv
from collections import Counter
from pathlib import Path

from harness import indexed, options, work_folder
from xxhash import xxh3_64_intdigest

from crisisrank.kibana.gazetteer import load_gazetteer
from crisisrank.kibana.results import region_of

VERDICTS = Path(__file__).with_name("places-verdicts.tsv")
SAMPLE = 100


def main() -> None:
    arguments = options(__doc__).parse_args()
    with work_folder(arguments.work) as work:
        posts = indexed(arguments.data / "fire2016" / "posts.jsonl", "fire2016", work)
        region = region_of(posts)
        mentions = Counter(
            name.lower() for post in posts.export(embeddings=False) for name in post["locations"]
        )

    placed = {name: town for name in mentions if (town := region.place(name))}
    with_point = sum(mentions[name] for name in placed)
    areas = sum(n for name, n in mentions.items() if name not in placed and load_gazetteer().area(name))
    print(f"{mentions.total():,} mentions of {len(mentions):,} names; {len(placed)} names have a point")
    print(f"mentions with a point: {with_point / mentions.total():.1%}")
    print(f"  less countries, US states and continents: {with_point / (mentions.total() - areas):.1%}")

    with VERDICTS.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        verdicts = {(row["name"], row["point"]): row["verdict"] for row in rows}
    names, weighted = Counter(), Counter()
    for name in sorted(placed, key=lambda name: xxh3_64_intdigest(name.encode()))[:SAMPLE]:
        town = placed[name]
        point = f"{town.name}, {town.country} ({town.lat:.2f}, {town.lon:.2f})"
        verdict = verdicts.get((name, point), "not judged")
        names[verdict] += 1
        weighted[verdict] += mentions[name]
        if verdict != "right":
            print(name, point, verdict, sep="\t")
    print(f"right: {names['right']} of {names.total()} sampled names ({names['not judged']} not judged),")
    print(f"  which is {weighted['right']:,} of their {weighted.total():,} mentions")


if __name__ == "__main__":
    main()
