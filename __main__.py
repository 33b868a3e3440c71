"""Where the program starts, as `crisisrank` or as `python -m crisisrank`."""

import atexit
import gc


def start() -> None:
    # A search would spend an eighth of its time looking for garbage among its imports, on the way in and out.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    from .cli.main import main

    main()


if __name__ == "__main__":
    start()
