"""Reads tables as `analyze` does, without the time that its statistics take."""

import shlex
from pathlib import Path

import numpy as np
import pytest

from study_app.analysis.files import FileOptions, read_file
from study_app.analysis.inference.layout import arrange
from study_app.commands.analysis import analyze
from study_app.errors import StudyError


def save(name, text, encoding="utf-8"):
    """In the working folder. A slash between spaces ends a line."""
    (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((text.replace(" / ", "\n") + "\n").encode(encoding))
    return name


def read(command):
    given = analyze.make_context("analyze", shlex.split(command)).params
    return read_file(given["files"], FileOptions(*(given[name] for name in FileOptions._fields)))


def refusal(command):
    with pytest.raises(StudyError) as caught:
        read(command)
    return str(caught.value)


def command_in(message):
    return message.partition("drizzle-study analyze ")[2]


def means(dataset):
    """By outcome: how many people have it, and the mean of each cell."""
    layouts = {each.name: arrange(dataset, each) for each in dataset.outcomes}
    return {
        name: (len(each.subjects), np.nanmean(each.in_all_cells(each.means), 0).round(4).tolist())
        for name, each in layouts.items()
    }


def levels(dataset):
    return {each.name: each.levels for each in dataset.factors}
