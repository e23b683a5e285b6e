"""A stand-in for CuPy, so that the GPU's code runs on any machine.

It wraps NumPy, and refuses what CuPy refuses: silent conversion, and mixing with arrays on the host. It has
only the functions that CuPy has and that repeat to the byte there. Kernels run one thread after another.
"""

import contextlib
import types

import numpy as np
import scipy.linalg

_FUNCTIONS = """clip column_stack copyto count_nonzero einsum fill_diagonal flatnonzero full_like hstack
    median ones_like qr searchsorted unique vstack where zeros_like"""
_METHODS = "all any argmax astype copy diagonal dot max mean min nonzero ravel reshape sum"


class OutOfMemoryError(MemoryError):
    pass


class ndarray(np.lib.mixins.NDArrayOperatorsMixin):
    device = types.SimpleNamespace(id=0)

    def __init__(self, cells):
        self._cells = np.asarray(cells)

    def __array__(self, *_, **__):
        raise TypeError("Implicit conversion to a NumPy array is not allowed.")

    def __array_ufunc__(self, ufunc, method, *arguments, **options):
        if method != "__call__" or ufunc is np.vecdot:
            return NotImplemented
        result = _call(ufunc, *arguments, order="C", **options)
        return options["out"][0] if "out" in options else result

    def __array_function__(self, function, _, arguments, options):
        if function.__name__ not in _FUNCTIONS.split():
            return NotImplemented
        return _call(function, *arguments, **options)

    def __getattr__(self, name):
        if name in ("dtype", "flags", "itemsize", "ndim", "shape", "size", "strides", "T"):
            value = getattr(self._cells, name)
            return ndarray(value) if name == "T" else value
        if name in _METHODS.split():
            return lambda *arguments, **options: _call(getattr(self._cells, name), *arguments, **options)
        raise AttributeError(name)

    def __getitem__(self, index):
        return ndarray(self._cells[_bare(index)])

    def __setitem__(self, index, value):
        self._cells[_bare(index)] = _bare(value)

    def __len__(self):
        return len(self._cells)

    def __bool__(self):
        return bool(self._cells)

    def __float__(self):
        return float(self._cells)

    def __int__(self):
        return int(self._cells)

    def get(self):
        return self._cells.copy()

    def tolist(self):
        return self._cells.tolist()

    def set(self, cells):
        assert (cells.dtype, cells.shape, cells.flags.c_contiguous) == (
            self.dtype,
            self.shape,
            self.flags.c_contiguous,
        )
        assert cells.flags.forc
        self._cells[...] = cells


def _bare(value):
    if isinstance(value, np.ndarray):
        raise TypeError("Unsupported type <class 'numpy.ndarray'>")
    if isinstance(value, list | tuple):
        return type(value)(map(_bare, value))
    return value._cells if isinstance(value, ndarray) else value


def _call(function, *arguments, **options):
    if "initial" in options:
        raise TypeError("CuPy's reductions take no initial value.")
    with np.errstate(all="ignore"):
        result = function(*_bare(arguments), **{name: _bare(value) for name, value in options.items()})
    return tuple(map(ndarray, result)) if isinstance(result, tuple) else ndarray(result)


def _lifted(function):
    return lambda *arguments, **options: _call(function, *arguments, **options)


def _empty(shape, dtype=float, order="C"):
    """NaN shows up any cell that is read before it is written."""
    return ndarray(np.full(shape, np.nan, dtype, order))


def _asarray(cells):
    return cells if isinstance(cells, ndarray) else ndarray(np.array(cells))


class _Jit:
    thread = 0

    def grid(self, _):
        return self.thread

    def rawkernel(self, *, mode, device):
        def launcher(function):
            def launch(grid, block, arguments):
                arguments = _bare(arguments)
                with np.errstate(all="ignore"):
                    for self.thread in range(grid[0] * block[0]):
                        function(*arguments)

            return launch

        return (lambda function: function) if device else launcher


def modules():
    """Return what `sys.modules` needs for CuPy to seem installed."""
    space = types.SimpleNamespace
    makers = {name: _lifted(getattr(np, name)) for name in ("arange", "eye", "full_like", "ones", "zeros")}
    cuda = space(
        runtime=space(getDevice=lambda: 0, getDeviceCount=lambda: 1),
        memory=space(OutOfMemoryError=OutOfMemoryError),
    )
    linalg = space(cholesky=_lifted(np.linalg.cholesky))
    triangular = _lifted(
        lambda *each, **options: scipy.linalg.solve_triangular(*each, **options, check_finite=False)
    )
    return {
        "cupy": space(ndarray=ndarray, asarray=_asarray, empty=_empty, cuda=cuda, linalg=linalg, **makers),
        "cupyx": space(jit=_Jit(), errstate=lambda linalg: contextlib.nullcontext()),
        "cupyx.scipy.linalg": space(solve_triangular=triangular),
    }
