import pytest

from support.reviewing import LINES, open_review


@pytest.fixture
def opened(workspace):
    workspace.write("a.txt", LINES)
    session, review = open_review(workspace.project)
    yield session, review
    session.log.close()


@pytest.fixture
def session(opened):
    return opened[0]


@pytest.fixture
def review(opened):
    return opened[1]
