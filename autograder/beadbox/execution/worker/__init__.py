"""The code inside a worker, which needs only Python 3.10 and `beadkit`, and for cells IPython.

`fork_server` belongs to the process back end, and `wasm` to the wasm back end. Both use the others.
"""
