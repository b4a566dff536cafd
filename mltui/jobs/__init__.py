"""Running work in another process, where it can be watched, limited and really stopped."""
