"""Another application's index, reached without any of crisisrank's code."""

import json
import urllib.error
import urllib.request
from pathlib import Path

from elastic_transport import Urllib3HttpNode
from elasticsearch import Elasticsearch

from crisisrank.search import HostFields

POSTS = [
    json.loads(line)
    for line in (Path(__file__).parent.parent / "examples" / "sample.jsonl").read_text().splitlines()
]
FIELDS = HostFields("tweet.body", time="tweet.at", author="user.name", point="spot")
OPTIONS = "--text-field tweet.body --time-field tweet.at --author-field user.name --point-field spot".split()
MAPPING = {
    "dynamic": "strict",
    "_meta": {"owner": "the host"},
    "properties": {
        "tweet": {"properties": {"body": {"type": "text"}, "at": {"type": "date"}}},
        "user": {"properties": {"name": {"type": "keyword"}}},
        "spot": {"type": "geo_point"},
        "likes": {"type": "long"},
        "extra": {"type": "object", "enabled": False},
    },
}


def call(method, url, body=None):
    lines = body if isinstance(body, list) else [body]
    data = None if body is None else "".join(json.dumps(line) + "\n" for line in lines).encode()
    request = urllib.request.Request(url, data, {"content-type": "application/json"}, method=method)
    try:
        with urllib.request.urlopen(request) as reply:
            return json.load(reply)
    except urllib.error.HTTPError as error:
        error.add_note(error.read().decode())
        raise


def record(post, number=0):
    return {
        "tweet": {"body": post["text"], **({"at": post["created_at"]} if "created_at" in post else {})},
        "user.name": post.get("author"),
        "likes": 2**62 + number,
        "extra": {"huge": 10**30 + number, "none": None, "empty": [{}, []], "ratio": 0.1},
    }


def fill(url, count=40, *, routed=False, mapping=MAPPING, settings=None):
    """Makes the index, with the first posts of the sample."""
    mapping = mapping | ({"_routing": {"required": True}} if routed else {})
    settings = {"number_of_shards": 3 if routed else 1, **(settings or {})}
    call("PUT", url, {"mappings": mapping, "settings": settings})
    lines = []
    for number, post in enumerate(POSTS[:count]):
        routing = {"routing": f"desk-{number % 5}"} if routed else {}
        lines += [{"index": {"_id": post["id"], **routing}}, record(post, number)]
    assert not lines or not call("POST", f"{url}/_bulk?refresh=true", lines)["errors"]
    return url


def hits(url):
    call("POST", f"{url}/_refresh")
    found = call("POST", f"{url}/_search", {"size": 1000, "version": True})["hits"]["hits"]
    return {hit["_id"]: hit for hit in found}


def own_fields(url):
    """Each document's routing, and its source without what enriching adds."""
    return {
        id: (hit.get("_routing"), {k: v for k, v in hit["_source"].items() if not k.startswith("crisisrank")})
        for id, hit in hits(url).items()
    }


def name_of(url):
    return url.rpartition("/")[2]


class AnyServer(Urllib3HttpNode):
    """Lets the official client talk to the tests' OpenSearch, which lacks its media types and product header."""

    def perform_request(self, method, target, body=None, headers=None, **options):
        plain = {k: v.replace("vnd.elasticsearch+", "").split(";")[0] for k, v in (headers or {}).items()}
        reply = super().perform_request(method, target, body=body, headers=plain, **options)
        reply.meta.headers["x-elastic-product"] = "Elasticsearch"
        return reply


def host_client(cluster):
    return Elasticsearch(cluster, node_class=AnyServer)
