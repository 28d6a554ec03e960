import pytest

from study_app.workflow import password as passwords


@pytest.fixture
def password(database):
    return passwords.make(database, replace=True)


@pytest.fixture
def experimenter(password, visit):
    return visit().logs_in(password)
