"""Changes. Each takes a checked membership and writes its activity entry in the same transaction."""
