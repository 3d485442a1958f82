from tests.query.conftest import ask, caller

__all__ = ["ask", "caller"]
