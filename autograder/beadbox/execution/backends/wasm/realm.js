// Loads Pyodide in a realm that has only the ECMAScript built-ins, and resets it between workers.
//
// WebAssembly code reaches JavaScript only through its imports. A worker that calls none but STATELESS_IMPORTS has
// changed only the linear memory, the file system and the few values in `resetState`, so its realm can serve the next
// worker. Any other import, such as one of the JavaScript bridge, first tells the grader to discard this process.
"use strict";

const STATELESS_IMPORTS = new Set(
  `clock_res_get clock_time_get emscripten_date_now emscripten_get_now random_get environ_get environ_sizes_get
  _gmtime_js _localtime_js _mktime_js _timegm_js _tzset_js _mmap_js _msync_js _munmap_js emscripten_get_heap_max
  fd_close fd_fdstat_get fd_pread fd_pwrite fd_read fd_seek fd_sync fd_write __syscall_chdir __syscall_chmod
  __syscall_dup __syscall_dup3 __syscall_faccessat __syscall_fchmod __syscall_fcntl64 __syscall_fstat64
  __syscall_ftruncate64 __syscall_getcwd __syscall_getdents64 __syscall_ioctl __syscall_lstat64 __syscall_mkdirat
  __syscall_newfstatat __syscall_openat __syscall_readlinkat __syscall_renameat __syscall_rmdir __syscall_stat64
  __syscall_unlinkat __syscall_utimensat __syscall_getuid32_js _try_fcntl64`.split(/\s+/),
);
// Memory cannot shrink, so a worker that needs more than this beyond its snapshot is the last in its process.
const SPARE_BYTES = 32 * 2 ** 20;

// An error from the host's realm would lead to its `Function` constructor, so none may propagate.
function wrapHostFunction(hostFunction) {
  return (argument) => {
    const number = Number(argument);
    try {
      return hostFunction(number);
    } catch {
      throw new RangeError("a host function failed");
    }
  };
}

// Pyodide takes a realm with `read` and `load` for V8's command-line shell, and then needs only these.
function defineShellGlobals(host, wasmBinary) {
  const ignore = () => {};
  Object.assign(globalThis, {
    read: ignore,
    load: ignore,
    readbuffer: (path) => (path.endsWith(".wasm") ? wasmBinary : new ArrayBuffer(0)),
    setTimeout: ignore,
    console: { log: ignore, warn: ignore, error: ignore },
    performance: { now: host.getTime },
    os: {
      // Emscripten asks for `head -c<count> /dev/urandom | base64`.
      system: (_, [, command]) => Uint8Array.from({ length: command.match(/\d+/)[0] }, host.getRandomByte).toBase64(),
    },
  });
}

// There is no event loop, so WebAssembly is compiled synchronously and cannot suspend.
function replaceAsynchronousApi(onMainModule) {
  delete WebAssembly.Suspending;
  WebAssembly.compile = async (binary) => new WebAssembly.Module(binary);
  WebAssembly.instantiate = async (source, imports) => {
    if (source instanceof WebAssembly.Module) return new WebAssembly.Instance(source, imports);
    const module = new WebAssembly.Module(source);
    return { module, instance: onMainModule(imports.env, () => new WebAssembly.Instance(module, imports)) };
  };
}

// `imports` also serves the shared libraries. A function in `hooks` gets the original function and its arguments.
function monitorImports(imports, onStatefulCall, hooks) {
  for (const [name, original] of Object.entries(imports)) {
    if (typeof original !== "function" || STATELESS_IMPORTS.has(name)) continue;
    const hook = hooks[name];
    imports[name] = Object.assign((...values) => {
      onStatefulCall();
      return hook ? hook(original, ...values) : original(...values);
    }, original);
  }
}

// Returns the entries of the two tables in which Pyodide keeps JavaScript values. Reading past the end of one traps.
function listReferences(exports) {
  return [exports._hiwire_get, exports._hiwire_immortal_get].map((getEntry) => {
    const entries = [];
    try {
      for (;;) entries.push(getEntry(entries.length));
    } catch {
      return entries;
    }
  });
}

async function loadRealm(host, config, wasmBinary, onInstance) {
  const { snapshot } = config;
  let module, exports, linkerLog, libraryType, references;
  let isServing = false;
  let maxMemoryBytes = Infinity;

  const nullStreams = [0, 1, 2].map((fd) => ({ fd, path: "/dev/null", flags: 2, position: 0 }));
  const resetFiles = (streams) =>
    resetFileSystem(module.FS, module.MEMFS, libraryType, config.scratchDirectory, streams);

  function resetState() {
    resetFiles(snapshot.streams);
    exports.emscripten_stack_init();
    exports._emscripten_stack_restore(snapshot.stackPointer);
    exports._emscripten_tempret_set(0);
    [isServing, maxMemoryBytes] = [true, Infinity];
    return listReferences(exports).every(
      (entries, table) =>
        entries.length === references[table].length && entries.every((entry, i) => entry === references[table][i]),
    );
  }

  function limitMemory() {
    maxMemoryBytes = (exports.sbrk(0) >>> 0) + config.memoryBytes;
  }

  function describeSnapshot() {
    const streams = module.FS.streams.filter((stream) => stream?.node.entry);
    return JSON.stringify({
      usedBytes: exports.sbrk(0) >>> 0,
      stackPointer: exports.emscripten_stack_get_current(),
      handlerAddress: exports.PyDict_GetItemString(
        exports.PyModule_GetDict(exports.PyImport_AddModule(module.stringToNewUTF8(config.serverModule))),
        module.stringToNewUTF8("handle_message"),
      ),
      hiwire: module.API.serializeHiwireState(),
      linker: linkerLog.serialize(),
      streams: [...nullStreams, ...streams.map(({ fd, path, flags, position }) => ({ fd, path, flags, position }))],
    });
  }

  defineShellGlobals(host, wasmBinary);
  replaceAsynchronousApi((imports, instantiate) => {
    monitorImports(imports, () => isServing && host.markTainted(), {
      emscripten_resize_heap: (resize, size) => size >>> 0 <= maxMemoryBytes && resize(size),
      _dlopen_js: (open, handle) => linkerLog.recordLoad(handle, open),
      _dlsym_js: (lookUp, ...values) => linkerLog.recordLookup(lookUp, ...values),
    });
    const instance = instantiate();
    exports = instance.exports;
    return instance;
  });

  async function createPyodideModule(settings) {
    module = settings; // Emscripten turns this object into the module
    linkerLog = new LinkerLog(module);
    module.onRuntimeInitialized = () => {
      libraryType = createLibraryType(module.FS, module.MEMFS, config.tree, host.readMember);
      resetFiles(nullStreams);
    };
    await _createPyodideModule(module);
    const { write } = module.FS;
    module.FS.write = (stream, ...values) => {
      const count = write(stream, ...values);
      if (module.FS.isFile(stream.node.mode)) host.countWrittenBytes(count);
      return count;
    };
    // Pyodide's versions of these need devices that a worker lacks. The last two format a Python error.
    module.API.initializeStreams = () => {};
    module.API.capture_stderr = () => redirectStream(module.FS, 2, "/tmp/stderr", "w");
    module.API.restore_stderr = () => {
      redirectStream(module.FS, 2, "/dev/null", "w");
      return module.FS.readFile("/tmp/stderr", { encoding: "utf8" });
    };
    if (snapshot) {
      module.growMemory(snapshot.usedBytes + SPARE_BYTES);
      linkerLog.replayCalls(snapshot.linker);
      module.API.restoreSnapshot = () => snapshot.hiwire;
    }
    onInstance({ ...exports, resetState, limitMemory, describeSnapshot });
    return module;
  }

  defineLoader();
  const pyodide = await loadPyodide({
    indexURL: "/",
    lockFileContents: { info: { abi_version: "2026_0", python: "3.14" }, packages: {} },
    env: config.environment,
    createPyodideModule,
    _makeSnapshot: !snapshot,
    _loadSnapshot: snapshot && new Uint8Array(0),
  });
  for (const name in pyodide.loadedPackages) delete pyodide.loadedPackages[name]; // a snapshot requires it empty
  if (!snapshot) pyodide.runPython(config.bootstrap);
  references = listReferences(exports);
}

// Sets `startupError` to null or a message. `onInstance` is called once, before any Python runs from a snapshot.
function startRealm(hostFunctions, configText, wasmBinary, onInstance) {
  const host = Object.fromEntries(Object.entries(hostFunctions).map(([name, f]) => [name, wrapHostFunction(f)]));
  loadRealm(host, JSON.parse(configText), wasmBinary, onInstance).then(
    () => (globalThis.startupError = null),
    (error) => (globalThis.startupError = String(error.stack ?? JSON.stringify(error))),
  );
}
