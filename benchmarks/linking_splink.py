"""Splink, set up for the invented county's files: `linking_splink.py FOLDER DATASET OUT` (pip install splink)."""

import sys
import tomllib
from pathlib import Path

import duckdb
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

from linkage.lexicon import lines, nickname_pairs, word_list


def any_of(*lists: str) -> str:
    return rf"\b({'|'.join(word for name in lists for word in word_list(name))})\b"


def load(database: duckdb.DuckDBPyConnection, name: str, file: Path, key: str, fields: list[list[str]]) -> None:
    """Split names and addresses into the parts that Splink compares, with Leadline's own word lists."""
    (owner,), *addresses = fields
    compass, trades = any_of("directions"), any_of("company_words")
    parts = [
        rf"""regexp_extract(regexp_replace(upper({street}), '{compass} ', ''), '^\w+ \w+( \w\w)?') AS {tag},
            regexp_extract({street}, '^\d+') || '/' || left({zip_code}, 5) AS {tag}_near,
            nullif(regexp_extract({street}, '(?i)(apt|unit|#) *(\w+)$', 2), '') AS {tag}_unit"""
        for tag, (street, zip_code) in zip(("mail", "home"), addresses, strict=True)
    ]
    # The county's own offices write the surname first.
    surname = "words[-1]" if name == "permits" else "words[1]"
    unused = any_of("company_forms", "name_fillers", "name_joiners")
    database.execute(
        rf"""CREATE TABLE {name} AS
        WITH cleaned AS (
            SELECT {key} AS unique_id, {", ".join(parts)}, upper(replace({owner}, '.', '')) AS written,
                regexp_extract_all(regexp_replace(written, '{unused}', '', 'g'), '\w\w+') AS words
            FROM read_csv($file, all_varchar = true) WHERE upper({owner}) NOT IN (SELECT unnest($blanks))
        ), named AS (
            SELECT *, if(regexp_matches(written, '{trades}'), words[1], {surname}) AS surname FROM cleaned
        ), parted AS (SELECT * EXCLUDE (written, words), list_filter(words, lambda w: w <> surname) AS rest FROM named)
        SELECT parted.*, surname || ' ' || array_to_string(rest, ' ') AS whole, list_concat(rest, formal) AS aliases
        FROM parted LEFT JOIN nicknames ON short = rest[1]""",
        {"file": str(file), "blanks": lines("placeholders")},
    )


def comparison(name: str, column: str, *levels: tuple[str, str | None]) -> dict[str, object]:
    """Each level is a condition, and the column whose frequencies adjust it."""
    blank = {"sql_condition": f"{column}_l IS NULL OR {column}_r IS NULL", "is_null_level": True}
    middle = [{"sql_condition": sql} | ({"tf_adjustment_column": by} if by else {}) for sql, by in levels]
    return {"output_column_name": name, "comparison_levels": [blank, *middle, {"sql_condition": "ELSE"}]}


def main(folder: Path, dataset: str, out: str) -> None:
    recipe = tomllib.loads((folder / "recipe.toml").read_text(encoding="utf-8"))
    fields = next(link["fields"] for link in recipe["links"] if link["dataset"] == dataset)
    database = duckdb.connect()
    database.execute(
        "CREATE TABLE nicknames AS SELECT short, list(name) AS formal "
        "FROM (SELECT unnest(?) AS name, unnest(?) AS short) GROUP BY short",
        [list(column) for column in zip(*nickname_pairs(), strict=True)],
    )
    tables = {"left": recipe["primary"], "right": dataset}
    for side, name in tables.items():
        source = recipe["datasets"][name]
        load(database, name, folder / source["file"], source["key"][0], [field[side] for field in fields])

    family = "surname_l = surname_r"
    mail, home = (f"({tag}_l = {tag}_r AND coalesce({tag}_unit_l = {tag}_unit_r, true))" for tag in ("mail", "home"))
    name = comparison(
        "name",
        "surname",
        ("whole_l = whole_r", "whole"),
        (f"{family} AND list_has_any(aliases_l, aliases_r)", "surname"),
        ("jaro_winkler_similarity(whole_l, whole_r) > 0.95", None),
        (family, "surname"),
        ("list_has_any(aliases_l, aliases_r)", None),
    )
    address = comparison(
        "address",
        "mail",
        (f"{mail} AND {home} AND mail_l <> home_l", None),
        (mail, "mail"),
        (home, "home"),
        ("mail_l = mail_r", None),
        ("home_l = home_r", None),
        ("mail_near_l = mail_near_r OR home_near_l = home_near_r", None),
    )
    blocks = [block_on("surname", "rest[1]"), block_on("mail"), block_on("home")]
    blocks += [block_on(f"{tag}_near", "left(surname, 1)") for tag in ("mail", "home")]
    settings = SettingsCreator("link_only", [name, address], blocks, retain_matching_columns=False)
    backend = DuckDBAPI(database)
    frames = [backend.register(name, dataset_display_name=side) for side, name in tables.items()]
    linker = Linker(frames, settings, log_level="ERROR")
    linker.training.estimate_probability_two_random_records_match([block_on("whole", "mail")], recall=0.5)
    linker.training.estimate_u_using_random_sampling(max_pairs=5e6, seed=0)
    for rule in (block_on("whole"), block_on("mail", "home")):
        linker.training.estimate_parameters_using_expectation_maximisation(rule)
    found = linker.inference.predict(threshold_match_probability=0.01).as_duckdbpyrelation()
    found.project("unique_id_l AS left_id, unique_id_r AS right_id, match_probability AS probability").write_csv(out)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
