import pytest

from tests.exchanges import create_exchange
from tests.mariadb import MySqlServer, find_mysql


@pytest.fixture(scope="session")
def mysql():
    program = find_mysql() or pytest.skip(
        "MySQL is not installed: set DEDUP_TEST_MYSQLD to the path of its mysqld"
    )
    with MySqlServer(program) as server:
        yield server


@pytest.fixture
def mysql_url(mysql):
    url = mysql.create_database()
    yield url
    mysql.drop_database(url)


@pytest.fixture(params=["mariadb", "mysql"])
def server(request):
    """Each of the two servers that speak MySQL's protocol."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def server_url(server, request):
    return request.getfixturevalue(f"{server.scheme}_url")


@pytest.fixture(params=["sqlite", "postgres", "mariadb", "mysql"])
def url(request):
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def exchange(url):
    create_exchange(url)
    return url
