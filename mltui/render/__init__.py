"""Views drawn as terminal cells, the same in the app and on standard output."""
