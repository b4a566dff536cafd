"""The parts that tabs are built from. They draw cells, never markup, so any text is safe."""
