"""Installs what is needed and serves the study. Options go to `drizzle-study serve`."""

import sys

from environment import hand_over, prepare

if __name__ == "__main__":
    prepare()
    hand_over("-P", "-m", "study_app", "serve", *sys.argv[1:])
