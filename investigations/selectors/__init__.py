"""Reads. Each starts from a checked membership."""
