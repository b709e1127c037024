"""`leadline link`: finds the rows of two files that name the same party."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from leadline.output_files import kind_of
from leadline.terminal import progress_bar, say
from linkage.spec import KINDS, LOWEST_PROBABILITY, Field, LinkError, LinkSpec

if TYPE_CHECKING:
    import pyarrow as pa

    from investigations.tables import Table
    from linkage import Links

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)


@click.command()
@click.argument("left", type=FILE)
@click.argument("right", type=FILE, required=False)
@click.option(
    "--match",
    "matches",
    multiple=True,
    metavar="KIND:COL[+COL]=COL[+COL]",
    help=f"A field to compare, and its columns in each file. KIND: {', '.join(KINDS)}. Guessed if left out.",
)
@click.option("--out", type=OUTPUT, required=True, help="The links: left_id, right_id, probability, then the evidence.")
@click.option("--unmatched", type=OUTPUT, help="Also write the rows of LEFT that have no link.")
@click.option("--id", "id_column", metavar="COLUMN[=COLUMN]", help="What identifies a row. Default: its line number.")
@click.option("--same", type=click.Choice(["person", "household"]), default="person", show_default=True)
@click.option("--min-probability", type=click.FloatRange(LOWEST_PROBABILITY, 1), default=0.5, show_default=True)
@click.option("--ignore", multiple=True, metavar="VALUE", help="Treat this value as a blank. Can be repeated.")
@click.option("--keep", multiple=True, metavar="VALUE", help="Compare this value though it looks like a placeholder.")
@click.option("--family", type=click.Choice(["minhash", "hyperplanes"]), default="minhash", show_default=True)
@click.option("--hash-size", type=int, help="Hash values (MinHash) or bits (hyperplanes) in each index's key.")
@click.option("--indexes", type=int, help="More indexes find a few more pairs, and take longer.")
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--threads", type=click.IntRange(1), help="Default: one for each processor, up to eight.")
def command(
    left: Path,
    right: Path | None,
    matches: tuple[str, ...],
    out: Path,
    unmatched: Path | None,
    id_column: str | None,
    seed: int,
    threads: int | None,
    **choices: Any,
) -> None:
    """Find the rows of RIGHT that name the same party as a row of LEFT. With no RIGHT, find the repeats in LEFT."""
    # The compiler's imports make a great many objects and no garbage. Sweeping them, now and at exit, takes 0.3 s.
    gc.disable()
    click.get_current_context().call_on_close(gc.enable)
    click.get_current_context().call_on_close(gc.freeze)

    from concurrent.futures import ThreadPoolExecutor

    import linkage
    from investigations.tables import TableError, read_table, write_table

    inputs = [left] if right is None else [left, right]
    for path in filter(None, (out, unmatched)):
        if path.exists() and any(path.samefile(source) for source in inputs):
            raise click.ClickException(f"{path} is one of the files to link. Write to another file.")
    try:
        with progress_bar("Reading the files") as progress:
            with ThreadPoolExecutor(1) as pool:
                # Arrow reads the files without Python's lock, while this thread loads the compiled code.
                reading = pool.map(read_table, inputs)
                from linkage.job import load_kernels

                load_kernels()
                tables = list(reading)
            cells = tables[0].cells, None if right is None else tables[1].cells
            fields = tuple(_field(text, tables[0], tables[-1]) for text in matches) or _guessed(*cells)
            ids = _ids(id_column, tables[0], tables[-1])
            links = linkage.link(*cells, LinkSpec(fields, **choices), seed=seed, threads=threads, progress=progress)
            progress(1, "Writing the links")
            write_table(_link_table(links, *ids), out, kind_of(out))
            if unmatched:
                write_table(tables[0].take_for(kind_of(unmatched), links.unmatched()), unmatched, kind_of(unmatched))
    except (LinkError, TableError, OSError) as error:
        raise click.ClickException(str(error)) from None
    counts = links.counts()
    say(f"{counts['matched']:,} of {links.left_rows:,} rows matched; links written to {out}: {counts['links']:,}.")


def _field(text: str, left: Table, right: Table) -> Field:
    kind: Any
    kind, colon, columns = text.partition(":")
    if not colon:
        raise LinkError(f"Write --match as KIND:COLUMN=COLUMN, such as name:owner=account_name, not “{text}”.")
    return Field(kind, *_sides(columns, left, right))


def _sides(text: str, left: Table, right: Table) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """`A+B=C` as columns of each table. One side alone stands for both, and a column's name may hold + or =."""
    cuts = [(text[:at], text[at + 1 :]) for at, character in enumerate(text) if character == "="]
    whole = text in left.names or not cuts
    ours, theirs = (text, text) if whole else next((cut for cut in cuts if cut[0] in left.names), cuts[0])
    return _columns(ours, left), _columns(theirs, right)


def _columns(text: str, table: Table) -> tuple[str, ...]:
    names = (text,) if text in table.names else tuple(name.strip() for name in text.split("+"))
    for name in names:
        if name not in table.names:
            raise LinkError(f"{table.name} has no column “{name}”. Its columns are: {', '.join(table.names)}.")
    return names


def _guessed(left: pa.Table, right: pa.Table | None) -> tuple[Field, ...]:
    from linkage import guess_fields

    if not (fields := guess_fields(left, right)):
        raise LinkError("No columns look like names or addresses. Say which to compare: --match name:COLUMN=COLUMN.")
    for field in fields:
        say(f'Guessed --match "{field.kind}:{"+".join(field.left)}={"+".join(field.right)}"')
    return fields


def _ids(column: str | None, left: Table, right: Table) -> list[Any]:
    from linkage.arrays import to_arrow

    if column is None:
        return [to_arrow(table.lines) for table in (left, right)]
    sides = _sides(column, left, right)
    if any(len(names) > 1 for names in sides):
        raise LinkError("--id takes one column from each file.")
    return [table.cells[name] for table, (name,) in zip((left, right), sides, strict=True)]


def _link_table(links: Links, left_ids: Any, right_ids: Any) -> pa.Table:
    import numpy as np
    import pyarrow as pa

    from linkage.arrays import to_arrow

    kept = np.flatnonzero(links.column("probability") >= links.spec.min_probability)

    def numbers(name: str, places: int) -> pa.Array:
        return to_arrow(links.column(name)[kept].astype(np.float64).round(places))

    weights = [f"weight_{index + 1}_{field.kind}" for index, field in enumerate(links.spec.fields)]
    columns = {
        "left_id": left_ids.take(to_arrow(links.column("left")[kept])),
        "right_id": right_ids.take(to_arrow(links.column("right")[kept])),
        "probability": numbers("probability", 6),
        "evidence": links.sentences(kept),
        "prior": to_arrow(np.full(len(kept), round(links.prior, 2))),
        **{name: numbers(f"weight_{index}", 2) for index, name in enumerate(weights)},
        "weight_other_rows": numbers("context", 2),
    }
    return pa.Table.from_arrays(list(columns.values()), list(columns))
