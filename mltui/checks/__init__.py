"""What could make a score untrustworthy: in the data, in the fit, or in its assumptions."""
