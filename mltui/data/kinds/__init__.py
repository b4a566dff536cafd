"""Deciding what a whole column holds, and reading its cells accordingly."""
