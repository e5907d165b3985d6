"""Read a user's file as a table, and write it back with nothing changed but what is asked."""

from pathlib import Path

from sklnoise._core.errors import InputError, OptionError
from sklnoise.io.delimited import DelimitedFile
from sklnoise.io.excel import ExcelFile
from sklnoise.io.json_lines import JsonLinesFile
from sklnoise.io.parquet import ParquetFile
from sklnoise.io.source import Changes, ReadOptions, SameAs, Source
from sklnoise.io.storage import StoredFile, reading, split_suffix, stem_of

__all__ = [
    "FORMATS",
    "Changes",
    "ReadOptions",
    "SameAs",
    "Source",
    "check_same_format",
    "open_table",
]

FORMATS: dict[str, type[Source]] = {
    ".csv": DelimitedFile,
    ".tsv": DelimitedFile,
    ".jsonl": JsonLinesFile,
    ".ndjson": JsonLinesFile,
    ".xlsx": ExcelFile,
    ".xlsm": ExcelFile,
    ".parquet": ParquetFile,
    ".pq": ParquetFile,
}
_UNREAD = (
    *(".xls", ".xlsb", ".ods", ".numbers", ".json", ".zip", ".tar", ".tgz", ".7z", ".zst"),
    *(".feather", ".arrow", ".orc", ".avro", ".pkl", ".npz", ".h5", ".sav", ".dta", ".sas7bdat"),
)


def open_table(path: Path, options: ReadOptions) -> Source:
    """Read a file in the format that its suffix names; an unknown suffix means delimited text."""
    suffix, compression = split_suffix(path)
    reader = FORMATS.get(suffix, DelimitedFile)
    if suffix in _UNREAD:
        raise InputError(
            f"Cannot read {path}, or any {suffix} file. Save it as CSV, xlsx, Parquet or JSON "
            "Lines (.jsonl)."
        )
    if compression and reader in (ExcelFile, ParquetFile):
        raise InputError(f"Only text is read through {compression} compression. Unpack {path}.")
    try:
        with reading(path):
            return reader(StoredFile(path), options)
    except InputError as error:
        if suffix in FORMATS or isinstance(error, OptionError) or not path.is_file():
            raise
        raise InputError(
            f"{error} It was read as delimited text. If it is not, end its name with .parquet, "
            ".xlsx or .jsonl, and with .gz, .bz2 or .xz if it is compressed."
        ) from error


def check_same_format(source: Path, output: Path) -> None:
    """Refuse an output name that promises another format than the copy will have."""
    (given, packed), (wanted, to_pack) = split_suffix(source), split_suffix(output)
    reader = FORMATS.get(given, DelimitedFile)
    # The suffixes of these formats say nothing of the content that another would not.
    is_alias = FORMATS.get(wanted) is reader and (
        given not in FORMATS or reader in (JsonLinesFile, ParquetFile)
    )
    if packed != to_pack or (wanted != given and wanted in (*FORMATS, *_UNREAD) and not is_alias):
        raise OptionError(
            f"The cleaned copy keeps the format of {source.name}, so that nothing changes but the "
            f"labels. Name it {output.with_name(stem_of(output) + given + packed)}."
        )
