"""Reading the files that people save, and writing files that survive a crash."""

from drizzle.files.durable import sync_file, sync_folder, write_durably, writing_durably
from drizzle.files.limits import check_size, excerpt, gunzip, tail_of
from drizzle.files.text import read_text

__all__ = [
    "check_size",
    "excerpt",
    "gunzip",
    "read_text",
    "sync_file",
    "sync_folder",
    "tail_of",
    "write_durably",
    "writing_durably",
]
