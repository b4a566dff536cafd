"""The six tabs, and the dialogs that open over them."""
