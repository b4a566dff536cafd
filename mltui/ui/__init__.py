"""The terminal app. It computes nothing: workers send it results, and it draws them."""
