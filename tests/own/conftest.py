from tests.api.conftest import model
from tests.importing.conftest import file_of
from tests.importing.test_pages import upload

__all__ = ["file_of", "model", "upload"]
