"""The one exception that means "the user can fix this"."""


class CrisisrankError(Exception):
    """A failure whose message names the cause and the fix. The CLI prints it without a traceback."""
