"""The Django app, and the Django-free pipeline and file handling beneath it."""
