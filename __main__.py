"""Where the program starts, as `crisisrank` or as `python -m crisisrank`."""

import atexit
import gc
import os


def start() -> None:
    # A search would spend an eighth of its time looking for garbage among its imports, on the way in and out.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Our matrices are small, and BLAS's own threads spin while they wait: on a busy machine, that made
    # the page four times slower.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from .cli.main import main

    main()


if __name__ == "__main__":
    start()
