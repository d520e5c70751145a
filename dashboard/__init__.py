"""The Glass Atlas dashboard: loads the bundle and draws."""
