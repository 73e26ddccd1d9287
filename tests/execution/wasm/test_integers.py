"""A notebook's numpy and pandas give the same integers in WebAssembly as on a 64-bit computer."""

import contextlib
import pickle
import sys

import pytest

from beadbox.core.settings import Limits
from beadbox.execution.protocol import CallFunction, RunStatements
from beadkit.invocation import Rules
from workers import WASM, start_backend

IMPORTS = (
    "import copy, io, pickle, sys, numpy as np, pandas as pd\nfrom numpy import *\nfrom numpy.random import randint"
)
EXPRESSIONS = [
    "np.array([50_000]) ** 2",
    "array([[70_000]]) @ array([[70_000]])",
    "np.asarray(range(3)) * 2**31",
    "np.arange(100_000).sum()",
    "(np.arange(60_000) ** 2)[-1]",
    "np.prod(range(1, 20))",
    "np.prod((70_000, 70_000))",
    "np.sum([2**30] * 4)",
    "np.cumprod([1000] * 5)",
    "np.dot([70_000], [70_000])",
    "np.outer([70_000], [70_000])",
    "np.power(2, 40)",
    "np.square([50_000])",
    "np.multiply.reduce([1000] * 4)",
    "np.linalg.matrix_power([[1, 1], [1, 0]], 60)",
    "np.full(2, 70_000) ** 2",
    "np.ones(2, int) * 10**10",
    "np.zeros(2, dtype=int) + 10**10",
    "np.array([7e9]).astype(int)",
    "np.int_(10**10)",
    "(np.ones(70_000) > 0).sum() ** 2",
    "np.sum(np.ones(70_000) > 0) ** 2",
    "np.count_nonzero(np.ones(70_000)) ** 2",
    "np.unique([1] * 70_000, return_counts=True)[1] ** 2",
    "np.where(np.ones(2) > 0, 70_000, 0) ** 2",
    "np.arange(70_000.0).argmax() ** 2",
    "randint(2**40, 2**40 + 1, size=1)",
    "(np.random.seed(1), np.random.randint(0, 100, 3), np.random.permutation(4), np.random.choice(9, 2))[1:]",
    "pd.Series([7e9]).astype(int).tolist()",
    "pd.DataFrame({'a': [7e9]}).astype({'a': int})['a'].tolist()",
    "np.r_[70_000, 2] ** 2, np.mgrid[70_000:70_001] ** 2, np.cumprod(a=[1000] * 5)",
    "np.einsum('i,i', [70_000], [70_000]), np.polymul([70_000], [70_000])",
    "np.random.default_rng(0).choice([70_000], 1) ** 2, np.random.RandomState(0).randint(50_000, 100_000, 2) ** 2",
    "np.full(9, 255, np.uint8).sum() * 10**9, np.sum(np.array([2e9, 2e9], np.int32))",
    "pd.Index([7e9]).astype(int).tolist(), pd.Series([7e9]).to_numpy(dtype=int), pd.Series([7e9], dtype=int)[0]",
    "pd.read_csv(io.StringIO('a\\n3000000000'), dtype={'a': int})['a'].tolist()",
    "pd.get_dummies(pd.Series(['a']), dtype=int).equals(pd.get_dummies(pd.Series(['a'])).astype(int))",
    "[str(s.dtype) for b in [pd.Series([True])] for s in (b * 1, b.cumsum(), b.argsort())]",
    "str(pd.cut(pd.Series([1, 2]), 2, labels=False).dtype)",
    "[sys.maxsize, 5 * 10**9, sys.version_info[0], sys.modules['sys'].__name__]",
    # These need the platform's own index type.
    "np.bincount(np.array([0, 1, 1]))",
    "np.bincount(pd.Series([0, 1, 1]), weights=np.array([1, 2, 3]))",
    "np.repeat(np.array([5, 6]), np.array([1, 2]))",
    "np.array([5, 6]).repeat(np.array([1, 2]))",
    "np.take([5, 6], np.array([1])), np.array([5, 6]).take(np.array([1])), np.array([5, 6])[np.array([1])]",
    "np.choose(np.array([0, 1]), [[1, 2], [3, 4]])",
    "np.delete([5, 6], np.array([0])), np.insert([5, 6], np.array([0]), 1), np.split(np.arange(3), np.array([1]))",
    "np.add.reduceat(np.arange(4), np.array([0, 2]))",
    "np.unravel_index(np.array([3]), (2, 2))",
    "np.random.binomial(np.array([3, 4]), 1.0), np.random.multinomial(np.int64(2), [1.0])",
    "pd.Series([5, 6]).repeat(np.array([1, 2])).tolist(), pd.Series([5, 6]).iloc[np.array([1])].tolist()",
    # These must not change.
    "np.where([True, False], 'int', 'float'), np.full(1, 'int'), np.ones(2, np.int8).sum(dtype=np.int8)",
    "[str(dtype) for dtype in pd.DataFrame({'a': [1], 'b': [1]}).astype({'a': 'int32'}).dtypes], pd.Series([1]).mean()",
    "str(np.array([1], dtype=np.int32).dtype), str(np.array([1], 'int8').dtype), str(np.add(np.int8(1), 1).dtype)",
    "np.array([2**31 - 1], np.int32) + 1",
    "np.sum(np.ones((2, 3)), (0, 1)), np.sum([[1, 2]], 1), np.sum([0.5, 1]), np.mean([1, 2]), np.array(['int', 'a'])",
    "np.array([np.int32(1)]).tolist(), np.array_equal([1], [1]), np.sum.__name__, np.add.nin, np.sum is np.sum",
    "pickle.loads(pickle.dumps(np.sum))([1, 2]), copy.deepcopy(np.max)([1, 2]), np.vectorize(int)([1.5])",
    "pd.DataFrame({'a': [1, 2]}).agg([np.sum, np.max]).to_dict(), pd.Series([-1]).apply(np.abs).tolist()",
    "np.apply_along_axis(np.sum, 0, [[1], [2]]), np.maximum.accumulate([2, 1]), np.add.outer([1], [2])",
    "isinstance(np.add, np.ufunc), isinstance(np.array([1])[0], np.int64), np.array([1]).dtype == int",
    "np.issubdtype(np.array([1]).dtype, int), np.array([1]).dtype != int",
    "np.zeros(1).dtype == int, {np.dtype('int64')} == {np.array([1]).dtype}",
]


def evaluate_expressions(course_directory, mode):
    sources = [f"value_{index} = lambda: ({expression})" for index, expression in enumerate(EXPRESSIONS)]
    with (
        start_backend(course_directory, Limits(), modules=["numpy.random", "pandas"], **mode) as backend,
        contextlib.closing(backend.start_worker({})) as worker,
    ):
        assert not any(worker.send_request(RunStatements([IMPORTS, *sources])))
        requests = [CallFunction(Rules(f"value_{index}"), [pickle.dumps(())], 0, []) for index in range(len(sources))]
        outcomes = [worker.send_request(request).outcomes[0] for request in requests]
    return {code: outcome.text or repr(outcome.value) for code, outcome in zip(EXPRESSIONS, outcomes, strict=True)}


@pytest.mark.skipif(sys.platform == "win32", reason="its reference is native numpy, whose randint has 32 bits there")
@pytest.mark.usefixtures("runtime_mirror")
def test_both_back_ends_give_the_same_integers(tmp_path):
    expected, actual = evaluate_expressions(tmp_path, {}), evaluate_expressions(tmp_path, WASM)
    assert "2500000000" in expected[EXPRESSIONS[0]]
    assert {code: (value, expected[code]) for code, value in actual.items() if value != expected[code]} == {}
