"""What users ask for, from a request to a result. The app and the commands share these."""
