"""Users' tables and text files, in and out. Every command and page reads through here."""

from bidaku.tables.delimited import text_records
from bidaku.tables.headers import column_name
from bidaku.tables.reading import (
    MAX_MEGABYTES,
    Table,
    parse_table,
    read_table,
    table_of_records,
)
from bidaku.tables.text import (
    CODE_PAGES,
    decode_text,
    is_workbook,
    known_encoding,
    read_bytes,
    read_text,
    require_size,
    using_encoding,
)
from bidaku.tables.values import missing_values, read_numbers
from bidaku.tables.writing import cell_text, csv_chunks

__all__ = [
    "CODE_PAGES",
    "MAX_MEGABYTES",
    "Table",
    "cell_text",
    "column_name",
    "csv_chunks",
    "decode_text",
    "is_workbook",
    "known_encoding",
    "missing_values",
    "parse_table",
    "read_bytes",
    "read_numbers",
    "read_table",
    "read_text",
    "require_size",
    "table_of_records",
    "text_records",
    "using_encoding",
]
