"""An invented county, for the example investigation, the tests and the benchmarks."""

from investigations.pipeline.example.county import write_county

__all__ = ["write_county"]
