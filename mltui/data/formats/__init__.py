"""Each format hands over raw rows or columns. None of them decides what a cell means."""
