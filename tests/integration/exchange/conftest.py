import pytest

from tests.exchanges import create_exchange


@pytest.fixture(params=["sqlite", "postgres", "mariadb"])
def url(request):
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def exchange(url):
    create_exchange(url)
    return url
