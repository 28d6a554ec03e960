"""Anyone's table, made ready to analyse."""

from study_app.analysis.files.read import read_file
from study_app.analysis.files.request import Request

__all__ = ["Request", "read_file"]
