"""The stacks that speed.py compares with. It runs this in the peers' own environment.

peer_stack.py index usual|fast PROCESSES FILE URL
peer_stack.py search TEXT URL
"""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from multiprocessing import Process
from typing import Any

from opensearchpy import OpenSearch, helpers

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
LINK = re.compile(r"https?://\S+")  # left in, links would double the peers' work
METHOD = {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"}
MAPPING = {
    "text": {"type": "text"},
    "created_at": {"type": "date"},
    "locations": {"type": "keyword"},
    "organizations": {"type": "keyword"},
    "has_location": {"type": "boolean"},
    "embedding": {"type": "knn_vector", "dimension": 384, "method": METHOD},
}
CHUNK = 2000


def encoder(stack: str, threads: int) -> Callable[[list[str]], Any]:
    if stack == "usual":
        import torch
        from sentence_transformers import SentenceTransformer

        torch.set_num_threads(threads)
        model = SentenceTransformer(MODEL, device="cpu")
        return lambda texts: model.encode(texts, batch_size=64)

    # As fastembed runs it: the float32 graph with every optimisation, in padded batches, mean-pooled.
    import numpy as np
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(
        hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), settings
    )
    tokenizer = Tokenizer.from_file(hf_hub_download("Xenova/all-MiniLM-L6-v2", "tokenizer.json"))
    tokenizer.enable_padding()

    def batch(texts: list[str]) -> Any:
        ids = np.array([encoded.ids for encoded in tokenizer.encode_batch(texts)])
        mask = (ids > 0).astype(np.int64)
        [states] = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})
        sums = (states * mask[:, :, None].astype(np.float32)).sum(axis=1)
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    return lambda texts: np.concatenate([batch(texts[at : at + 32]) for at in range(0, len(texts), 32)])


def documents(stack: str, threads: int, posts: list[dict]) -> Iterator[dict]:
    import spacy

    encode = encoder(stack, threads)
    nlp = spacy.load(
        "en_core_web_sm", exclude=["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]
    )
    for start in range(0, len(posts), CHUNK):
        chunk = sorted(posts[start : start + CHUNK], key=lambda post: len(LINK.sub("", post["text"])))
        texts = [LINK.sub("", post["text"]) for post in chunk]
        for post, vector, parsed in zip(chunk, encode(texts), nlp.pipe(texts, batch_size=256), strict=True):
            places = [span.text for span in parsed.ents if span.label_ in ("GPE", "LOC", "FAC")]
            bodies = [span.text for span in parsed.ents if span.label_ == "ORG"]
            names = {"locations": places, "organizations": bodies, "has_location": bool(places)}
            yield {"_id": post.pop("id"), **post, **names, "embedding": vector.tolist()}


def load(stack: str, threads: int, posts: list[dict], server: str, name: str) -> None:
    helpers.bulk(OpenSearch(server, timeout=120), documents(stack, threads, posts), index=name)


def index(stack: str, processes: str, file: str, url: str) -> None:
    server, name = url.rsplit("/", 1)
    client, count = OpenSearch(server, timeout=120), int(processes)
    client.indices.create(index=name, body={"settings": {"knn": True}, "mappings": {"properties": MAPPING}})
    with open(file, encoding="utf-8") as lines:
        posts = [json.loads(line) for line in lines]
    threads = (os.cpu_count() or 1) // count
    workers = [
        Process(target=load, args=(stack, threads, posts[n::count], server, name)) for n in range(count)
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    client.indices.refresh(index=name)
    assert client.count(index=name)["count"] == len(posts)


def search(text: str, url: str) -> None:
    server, name = url.rsplit("/", 1)
    [vector] = encoder("usual", os.cpu_count() or 1)([text])
    source = "(cosineSimilarity(params.q, doc['embedding']) + (doc['has_location'].value ? 2 : 1)) / 2"
    script = {"source": source, "params": {"q": vector.tolist()}}
    query = {"script_score": {"query": {"exists": {"field": "embedding"}}, "script": script}}
    for hit in OpenSearch(server).search(index=name, body={"size": 20, "query": query, "_source": ["text"]})[
        "hits"
    ]["hits"]:
        print(hit["_score"], hit["_source"]["text"])


if __name__ == "__main__":
    {"index": index, "search": search}[sys.argv[1]](*sys.argv[2:])
