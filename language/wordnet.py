"""WordNet through NLTK's reader, from NLTK's own data or from the system's copy."""

import io
import threading
import warnings
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import CrisisrankError

SYSTEM_COPY = Path("/usr/share/wordnet")  # Debian's and Ubuntu's wordnet-base
_ACTION_NOUNS = {4, 11, 22, 26}  # the lexicographer files of acts, events, processes and states
_turn = threading.Lock()  # the reader seeks in shared files


class Sense(NamedTuple):
    synonyms: list[str]  # single words in lower case, among them the word's own base form
    verb: bool
    action: bool  # a verb, or a noun for something that happens


def commonest_sense(word: str) -> Sense:
    """Of the word's first sense in each part of speech, the one most often seen in WordNet's tagged texts."""
    with _turn:
        reader = load_wordnet()
        firsts = [synset for pos in "nvar" for synset in reader.synsets(word, pos)[:1]]
        if not firsts:
            return Sense([], False, False)
        synset = max(firsts, key=lambda first: _count(first, reader.morphy(word, first.pos())))
    verb = synset.pos() == "v"
    synonyms = [name.lower() for name in synset.lemma_names() if name.isalnum()]
    return Sense(synonyms, verb, verb or int(synset.lexname()) in _ACTION_NOUNS)


def _count(synset: Any, base: str | None) -> int:
    return sum(lemma.count() for lemma in synset.lemmas() if lemma.name().lower() == base)


@cache
def load_wordnet() -> Any:
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class Reader(WordNetCorpusReader):
        """Without the two files that the system's copy lacks: the names of the files, and other versions."""

        def open(self, file: str) -> Any:
            if file == "lexnames":
                return io.StringIO("".join(f"{number} {number} 0\n" for number in range(45)))
            return super().open(file)

        def map_wn(self, version: str = "wordnet") -> None:
            return None

    with warnings.catch_warnings(action="ignore"):  # that it has English only
        return Reader(_root(), None)


def _root() -> Any:
    from nltk import data

    for name in ("corpora/wordnet", "corpora/wordnet.zip/wordnet/"):
        try:
            return data.find(name)
        except LookupError:
            continue
    if not (SYSTEM_COPY / "index.noun").exists():
        raise CrisisrankError(
            "Word bags need WordNet, which is not installed.\n"
            "Run: python -m nltk.downloader wordnet (or, on Debian or Ubuntu: apt install wordnet-base)"
        )
    data.path.append(str(SYSTEM_COPY))  # NLTK reads only from folders that it lists
    return str(SYSTEM_COPY)
