"""The REST API: parse the request, call one service or selector, serialise."""
