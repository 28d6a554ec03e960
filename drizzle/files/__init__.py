"""Reading the files that people save, and writing files that survive a crash."""

from drizzle.files.delimited import split_text
from drizzle.files.durable import flush_file, sync_file, sync_folder, write_durably, writing_durably
from drizzle.files.grid import Grid, Row, Value, as_text, check_extent, clean, folded, narrow
from drizzle.files.header import Header, find_header
from drizzle.files.limits import check_size, excerpt, gunzip, tail_of
from drizzle.files.numbers import decimal_marks, is_ambiguous, plain_numbers, to_number
from drizzle.files.packages import (
    NODE_MODULES,
    holds_packages,
    is_link,
    make_link,
    virtual_environments,
    walk_packages,
)
from drizzle.files.text import read_text
from drizzle.files.workbook import read_workbook
