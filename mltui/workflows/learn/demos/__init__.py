"""Figures for ideas that are not an algorithm. A header names one in `demo`."""
