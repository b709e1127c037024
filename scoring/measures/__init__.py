"""The arithmetic of measures, on plain arrays: NaN is a missing number and null a missing category."""
