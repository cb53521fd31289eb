import pytest

from models.recipe.exercises import load_exercises


@pytest.fixture(scope="session")
def exercises():
    return load_exercises()
