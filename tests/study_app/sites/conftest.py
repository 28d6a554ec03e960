import shutil

import pytest

from tests.support.sites import Laptop


@pytest.fixture
def laptop(tmp_path, empty_database):
    """Sets one up apart from the others or, with `copy_of`, from a copy of a whole folder."""
    made = []

    def laptop(site, copy_of=None, path=None, **study):
        path = path or tmp_path / f"läptop {len(made)}"
        if copy_of:
            shutil.copytree(copy_of.folder.path, path)
        made.append(Laptop(path, site, empty_database, **study))
        return made[-1]

    yield laptop
    for each in made:
        each.database.close()
