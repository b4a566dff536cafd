"""Fitting inside folds, and judging the predictions for the rows held out."""
