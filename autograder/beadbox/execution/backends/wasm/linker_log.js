// Pyodide's snapshots omit shared libraries, such as numpy's. This records their loading, and repeats it so that each
// gets the same memory addresses and function table indexes.
"use strict";

const [RTLD_GLOBAL, HANDLE_FLAGS_OFFSET, HANDLE_NAME_OFFSET] = [256, 4, 36]; // from Emscripten's dynlink.h

class LinkerLog {
  calls = [];
  addresses = [];

  constructor(module) {
    this.module = module;
    module.allocateLibrary = (size) => this.addresses[this.addresses.push(module.getMemory(size)) - 1];
  }

  // ctypes also takes and frees table entries, between the recorded calls.
  getTableState() {
    return { length: this.module.wasmTable.length, freeIndexes: [...this.module.freeTableIndexes] };
  }

  restoreTableState({ length, freeIndexes }) {
    this.module.wasmTable.grow(length - this.module.wasmTable.length);
    this.module.freeTableIndexes.splice(0, Infinity, ...freeIndexes);
  }

  // The name of a WebAssembly function is its index in its module. A shifted table would give wrong results silently.
  computeTableChecksum() {
    let checksum = 0;
    for (let index = 0; index < this.module.wasmTable.length; index++) {
      checksum = (Math.imul(checksum, 31) + Number(this.module.wasmTable.get(index)?.name ?? -1)) | 0;
    }
    return checksum;
  }

  recordLoad(handle, load) {
    const [table, result] = [this.getTableState(), load(handle)];
    const isGlobal = Boolean(this.module.HEAPU32[(handle + HANDLE_FLAGS_OFFSET) >>> 2] & RTLD_GLOBAL);
    if (result) {
      this.calls.push({ table, handle, isGlobal, path: this.module.UTF8ToString(handle + HANDLE_NAME_OFFSET) });
    }
    return result;
  }

  recordLookup(lookUp, handle, symbolAddress, indexAddress) {
    this.calls.push({ table: this.getTableState(), handle, symbol: this.module.UTF8ToString(symbolAddress) });
    return lookUp(handle, symbolAddress, indexAddress);
  }

  serialize() {
    const { calls, addresses } = this;
    return { calls, addresses, table: this.getTableState(), checksum: this.computeTableChecksum() };
  }

  // The snapshot's memory replaces all that the libraries' initializers would write, so they are not run.
  replayCalls(log) {
    const { module } = this;
    const [{ allocateLibrary, LDSO }, { Instance }, addresses] = [module, WebAssembly, log.addresses.values()];
    module.allocateLibrary = () => addresses.next().value;
    WebAssembly.Instance = function (library, imports) {
      const { __wasm_call_ctors, __wasm_apply_data_relocs, ...exports } = new Instance(library, imports).exports;
      return { exports };
    };
    for (const { table, handle, isGlobal, path, symbol } of log.calls) {
      this.restoreTableState(table);
      if (path) {
        module.loadDynamicLibrary(path, { global: isGlobal, nodelete: true }, isGlobal ? null : {});
        LDSO.loadedLibsByHandle[handle] = LDSO.loadedLibsByName[module.PATH.normalize(path)];
      } else {
        const value = LDSO.loadedLibsByHandle[handle].exports[symbol];
        if (typeof value === "function") module.addFunction(value, value.sig);
      }
    }
    this.restoreTableState(log.table);
    [module.allocateLibrary, WebAssembly.Instance] = [allocateLibrary, Instance];
    if (this.computeTableChecksum() !== log.checksum) throw new Error("the function table differs from the snapshot's");
  }
}
