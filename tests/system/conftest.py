import pytest

from tests.support.namespaces import own_network


@pytest.fixture
def namespace():
    with own_network():
        yield
