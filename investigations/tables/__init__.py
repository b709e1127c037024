"""Files in and out: reads tables as agencies send them, stores and browses them, and writes CSV and XLSX."""

from investigations.tables.browse import RowPage, RowQuery, browse
from investigations.tables.limits import TableError
from investigations.tables.options import TYPES, ReadOptions
from investigations.tables.profile import ColumnProfile
from investigations.tables.receipt import Column, Question, Receipt, Remark
from investigations.tables.scan import Unfinished
from investigations.tables.source import Source
from investigations.tables.stored import StoredTable
from investigations.tables.table import Table, read_table
from investigations.tables.writer import write_table

__all__ = [
    "TYPES",
    "Column",
    "ColumnProfile",
    "Question",
    "ReadOptions",
    "Receipt",
    "Remark",
    "RowPage",
    "RowQuery",
    "Source",
    "StoredTable",
    "Table",
    "TableError",
    "Unfinished",
    "browse",
    "read_table",
    "write_table",
]
