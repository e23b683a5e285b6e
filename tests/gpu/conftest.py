import sys

import pytest
import strict_cupy

_BOUND_TO_CUPY = ("matrix.gpu", "matrix.gpu_kernels", "solvers.gpu_cholesky")


def _forget_cupy():
    for name in _BOUND_TO_CUPY:
        if sys.modules.pop(f"separatrix.{name}", None):
            package, module = name.split(".")
            delattr(sys.modules[f"separatrix.{package}"], module)


@pytest.fixture(scope="module")
def card():
    """The real CuPy, if it has a GPU."""
    cupy = pytest.importorskip("cupy")
    if not cupy.cuda.is_available():
        pytest.skip("there is no GPU")
    return cupy


@pytest.fixture(scope="module", params=["stand-in", "card"])
def cupy(request):
    if request.param == "card":
        yield request.getfixturevalue("card")
        return
    _forget_cupy()
    with pytest.MonkeyPatch.context() as patch:
        for name, module in strict_cupy.modules().items():
            patch.setitem(sys.modules, name, module)
        yield sys.modules["cupy"]
    _forget_cupy()
