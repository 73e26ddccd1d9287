"""Ordinary library use earns nbgrader's scores in the sandbox, and a refusal that costs points raises an alert."""

import subprocess
import sys
import tempfile

import pytest

from fault_injection import get_scores, grade_course, write_course

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses the Linux sandbox")

LIBRARY_TASKS = {
    "datasets": (
        "import numpy as np, pandas as pd\nfrom sklearn.datasets import load_iris\nX, y = load_iris(return_X_y=True)",
        "table = pd.DataFrame(X[:20], columns=list('abcd'))\nassert X.shape == (150, 4)",
    ),
    "k_means": ("from sklearn.cluster import KMeans\nlabels = KMeans(2).fit(X).labels_", "assert len({*labels}) == 2"),
    "n_jobs": (
        "from sklearn.ensemble import RandomForestClassifier\nfrom sklearn.model_selection import cross_val_score\n"
        "forest = RandomForestClassifier(5, n_jobs=-1, random_state=0).fit(X, y)\n"
        "accuracy = cross_val_score(forest, X, y, cv=3, n_jobs=2).mean()",
        "assert accuracy > 0.8",
    ),
    "joblib": ("import joblib\njoblib.dump(forest, 'model.gz')", "assert joblib.load('model.gz').score(X, y) > 0.8"),
    "scipy": (
        "from scipy import io, optimize, sparse, stats\nio.savemat('x.mat', {'x': X})\n"
        "sparse.save_npz('x.npz', sparse.csr_array(X))\n"
        "root = optimize.brentq(lambda z: stats.norm.cdf(z) - 0.5, -1, 2)",
        "assert abs(root) < 1e-6 and (io.loadmat('x.mat')['x'] == sparse.load_npz('x.npz').toarray()).all()",
    ),
    "excel": ("table.to_excel('table.xlsx', index=False)", "assert pd.read_excel('table.xlsx').equals(table)"),
    "writers": (
        "import sqlite3\ntable.to_csv('table.zip')\ntable.to_json('table.json')\ntable.to_pickle('table.pkl.gz')\n"
        "table.to_sql('flowers', connection := sqlite3.connect('table.db'))",
        "copies = pd.read_csv('table.zip'), pd.read_json('table.json'), pd.read_pickle('table.pkl.gz')\n"
        "assert {len(copy) for copy in (*copies, pd.read_sql('SELECT * FROM flowers', connection))} == {20}",
    ),
    "time_zone": (
        "noon = pd.Timestamp('2027-07-01 12:00', tz='Europe/Zagreb')",
        "assert noon.tz_convert('UTC').hour == 10",
    ),
    "figures": (
        "import seaborn as sns\nfigure = sns.histplot(table, x='a', kde=True).figure\n"
        "for suffix in ('png', 'pdf', 'svg'):\n    figure.savefig(f'plot.{suffix}')",
        "import os\nassert all(os.path.getsize(f'plot.{suffix}') for suffix in ('png', 'pdf', 'svg'))",
    ),
    "copy2": (
        "import shutil\nos.utime('x.mat', (5, 7))\nos.chmod('x.mat', 0o640)\nshutil.copy2('x.mat', 'copy.mat')",
        "assert (os.stat('copy.mat').st_mtime, os.stat('copy.mat').st_mode & 0o777) == (7, 0o640)",
    ),
    "touch": (
        "import pathlib, tempfile\npath = pathlib.Path(tempfile.mkdtemp(dir='.'), 'empty')\npath.touch()",
        "assert path.exists()",
    ),
    "system": (
        "import getpass, locale, platform, psutil\nlocale.setlocale(locale.LC_ALL, '')\n"
        "facts = getpass.getuser(), platform.platform(), os.cpu_count(), psutil.Process().memory_info().rss",
        "assert all(facts)",
    ),
    "threads": (
        "from multiprocessing.pool import ThreadPool\nvalues = ThreadPool(16).map(abs, [-1] * 16)",
        "assert values == [1] * 16",
    ),
}
PROCESS_TASKS = {
    "pool": (
        "import multiprocessing, time\ndef square(x):\n    time.sleep(0.2)\n    return x * x\n"
        "with multiprocessing.Pool(2) as pool:\n    squares = pool.map(square, [2, 3])",
        "assert squares == [4, 9]",
    ),
    "shared_pages": (
        "data = b'x' * 60_000_000\nwith multiprocessing.Pool(8) as pool:\n    total = sum(pool.map(square, [1] * 8))",
        "assert total == 8",
    ),
    "executor": (
        "from concurrent.futures import ProcessPoolExecutor\nfrom threadpoolctl import threadpool_info\n"
        "with ProcessPoolExecutor(2) as executor:\n    libraries = executor.submit(threadpool_info).result()",
        "assert isinstance(libraries, list)",
    ),
    "shared_value": (
        "counter, done = multiprocessing.Value('i', 0), multiprocessing.Event()\n"
        "def count():\n    counter.value += 1\n    done.set()\n    time.sleep(99)\n"
        "child = multiprocessing.Process(target=count)\nchild.start()\ndone.wait()\nchild.terminate()\nchild.join()",
        "assert (counter.value, child.exitcode) == (1, -15)",
    ),
}


@pytest.fixture
def shared_memory_file():
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as file:
        yield file.name


def test_the_scientific_stack_gets_nbgraders_scores(tmp_path):
    from nbgrader.api import Gradebook

    answers = {"ana": {"time_zone": "noon = pd.Timestamp('2027-07-01 12:00', tz='Europe/London')"}}
    for name in ("beadbox", "stock"):
        write_course(tmp_path / name, LIBRARY_TASKS, answers)
    result = grade_course(tmp_path / "beadbox")["ana"]
    for command in ("generate_assignment", "autograde"):
        subprocess.run([sys.executable, "-m", "nbgrader", command, "ps1"], cwd=tmp_path / "stock", check=True)
    with Gradebook(f"sqlite:///{tmp_path}/stock/gradebook.db") as gradebook:
        expected = {name: gradebook.find_grade(f"test_{name}", "work", "ps1", "ana").score for name in LIBRARY_TASKS}
    assert get_scores(result) == expected == dict.fromkeys(LIBRARY_TASKS, 1) | {"time_zone": 0}
    assert result["alerts"] == []


def test_multiprocessing_works_within_the_process_limit(tmp_path, shared_memory_file):
    answers = {
        "right": {},
        "manager": {"pool": "import multiprocessing\nsquares = multiprocessing.Manager().list([4, 9])[:]"},
        "program": {"pool": f"!cat {shared_memory_file}"},
    }
    write_course(tmp_path, PROCESS_TASKS, answers, "processes = 8\nmemory_mb = 300")
    results = grade_course(tmp_path)
    assert (get_scores(results["right"]), results["right"]["notes"]) == (dict.fromkeys(PROCESS_TASKS, 1), [])
    for student in ("manager", "program"):
        assert get_scores(results[student])["pool"] == 0 and "was refused" in results[student]["alerts"][0], student


def test_a_refusal_raises_an_alert_if_it_costs_points(tmp_path, shared_memory_file):
    create_fifo, read_file = "os.mkfifo('fifo')", f"open({shared_memory_file!r}).read()"
    costly_answers = {
        "kernel": f"{create_fifo}\nx = 1",
        "kernel_caught": f"try:\n    {create_fifo}\n    x = 1\nexcept OSError:\n    x = 0",
        "system_file": f"{read_file}\nx = 1",
        "wrapped": f"import shelve\nshelve.open({shared_memory_file!r}, 'r')\nx = 1",
        "pool": "import multiprocessing\nx = multiprocessing.Pool(2).map(abs, [1])[0]",
        "file_size": "open('large', 'wb').truncate(10**9)\nx = 1",
    }
    harmless_answers = {
        "probe": f"try:\n    {read_file}\nexcept OSError:\n    x = 1",
        "kernel_probe": f"try:\n    {create_fifo}\nexcept OSError:\n    pass\nx = 1",
        "library_probe_and_wrong": "import platform\nplatform.processor()\nx = 0",
        "own_error_and_wrong": "raise PermissionError('Permission denied')",
    }
    answers = {name: {"x": f"import os\n{source}"} for name, source in (costly_answers | harmless_answers).items()}
    write_course(tmp_path, {"x": ("x = 1", "assert x == 1")}, answers)
    results = grade_course(tmp_path)
    assert {student for student, result in results.items() if result["alerts"]} == set(costly_answers)
    assert "`os.mkfifo('fifo')`" in results["kernel_caught"]["alerts"][0]
    assert shared_memory_file.removeprefix("/dev/shm/") in results["system_file"]["alerts"][0]
    assert "start another program" in results["pool"]["alerts"][0]
