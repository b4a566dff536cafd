"""What outlives a process: saved models and the history of runs."""
