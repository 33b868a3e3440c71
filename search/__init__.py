"""Collection, the public entry point, and one module per method."""
