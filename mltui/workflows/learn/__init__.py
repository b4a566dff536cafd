"""The live figure beside each lesson."""
