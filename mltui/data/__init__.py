"""From a file to what an algorithm trains on: cells, a typed table, a recipe, a dataset."""
