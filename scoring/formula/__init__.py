"""A formula that a newsroom can print, nearly as accurate as the boosted trees that it imitates."""
