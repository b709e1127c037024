"""`python -m leadline`, which is how `serve` starts its workers."""

from leadline.cli import main

main(prog_name="leadline")
