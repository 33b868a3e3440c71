"""How much a reader accepts. Each limit is far above real use; docs/input.md lists them."""

MAX_POST_CHARACTERS = 100_000
MAX_ID_BYTES = 512  # Elasticsearch's own limit
MAX_LABEL_CHARACTERS = 2048  # an author, link, language, place or hashtag
MAX_RECORD_CHARACTERS = 32 * 2**20  # a line, or a JSON object such as a page of results
MAX_WRAPPERS = 50  # pages, lists and threads around a post
MAX_ARCHIVE_DEPTH = 3  # archives inside archives
MAX_EXPANSION = 200  # unpacked bytes for each packed byte...
FREE_EXPANSION_BYTES = 64 * 2**20  # ...once this many have been unpacked
MAX_TYPED_FILE_BYTES = 64 * 2**20  # topics, judgments, word bags, examples

RECORD_TOO_LONG = f"the record is longer than {MAX_RECORD_CHARACTERS:,} characters"
