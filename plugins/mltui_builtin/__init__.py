"""The algorithms that ship with mltui, one plugin for each family."""
