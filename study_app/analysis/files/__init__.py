"""Anyone's table, made ready to analyse."""

from study_app.analysis.files.joining.paths import report_folder
from study_app.analysis.files.options import FileOptions
from study_app.analysis.files.read import read_file
