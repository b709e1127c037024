"""Learns to sort texts into classes, and says which words decided."""
