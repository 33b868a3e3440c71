"""`python -m crisisrank`."""

from .cli.main import main

main()
