"""What the host and its plugins agree on. Plugins reach it through `mltui`."""
