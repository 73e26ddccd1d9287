"""The wasm back end: Pyodide under Deno. `docs/architecture.md` explains its layers and the reuse of processes."""
