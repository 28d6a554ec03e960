"""From a study's folder to its plan. It begins in `studyfile.py`."""
