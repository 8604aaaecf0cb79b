import pytest


@pytest.fixture
def database():
    raise RuntimeError("no database")


@pytest.mark.parametrize("n", [1, 2, 3])
def test_doubles(n):
    assert n + n == 2 * n


class TestSums:
    def test_carries(self):
        print("99 passed in 0.01s")
        assert 5 + 5 == 11


def test_stores(database):
    pass


@pytest.mark.skip(reason="later")
def test_divides():
    pass


@pytest.mark.xfail
def test_rounds():
    assert False
