"""The figures that any model gets, built from its predictions alone."""
