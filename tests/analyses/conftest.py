from tests.query.conftest import caller

__all__ = ["caller"]
