// The Deno program that runs one worker at a time. `host_process.py` is the other end of its stdin and stdout.
//
// Pyodide runs in a separate realm (`realm.js`), which has no Deno API. No object of this realm may reach it: only
// primitives cross, and nothing that it throws is inspected. This program never yields to the event loop.
import { Buffer } from "node:buffer";
import vm from "node:vm";
import zlib from "node:zlib";

const [START_WORKER, REQUEST] = [0, 1];
const [REPLY, TAINTED, STOPPED] = [0, 1, 2];
const ZIP_HEADER_BYTES = 30;
// Each pair is a text in the pinned pyodide.asm.mjs, and its replacement.
const SOURCE_PATCHES = [
  // Turn the module into a script.
  ["import.meta.url", '""'],
  ["export default _createPyodideModule;", ""],
  // After loading a library, resolve only the new symbols instead of visiting all 15,000.
  ["var GOTHandler={", "var newSymbols=[];var GOTHandler={"],
  ["if(!rtn){rtn=GOT[symName]=", "if(!rtn){newSymbols.push(symName);rtn=GOT[symName]="],
  ["Object.entries(GOT)", "newSymbols.splice(0).map(name=>[name,GOT[name]])"],
  // Let `LinkerLog` choose a library's address.
  ["getMemory(metadata.memorySize+memAlign)", "Module.allocateLibrary(metadata.memorySize+memAlign)"],
];

function readInto(file, bytes) {
  for (let offset = 0, count; offset < bytes.length; offset += count) {
    if ((count = file.readSync(bytes.subarray(offset))) === null) Deno.exit(0);
  }
  return bytes;
}

function readRange(file, position, bytes) {
  file.seekSync(position, Deno.SeekMode.Start);
  return readInto(file, bytes);
}

function receiveMessage() {
  return readInto(Deno.stdin, Buffer.alloc(readInto(Deno.stdin, Buffer.alloc(4)).readUInt32BE()));
}

function sendMessage(kind, content = Buffer.alloc(0)) {
  const message = Buffer.concat([Buffer.of(0, 0, 0, 0, kind), content]);
  message.writeUInt32BE(message.length - 4);
  for (let offset = 0; offset < message.length;) offset += Deno.stdout.writeSync(message.subarray(offset));
}

function stopWorker(limit) {
  sendMessage(STOPPED, Buffer.from(limit));
  Deno.exit(0);
}

const config = JSON.parse(receiveMessage());
const indexBytes = Buffer.from(Deno.readFileSync(config.indexPath).subarray(0, -4)); // less its checksum
const { archives: archivePaths, members, tree } = JSON.parse(indexBytes);
const archives = archivePaths.map((path) => Deno.openSync(path));
const snapshotFile = config.snapshot && Deno.openSync(config.snapshotPath);
const readRuntimeFile = (name) => Buffer.from(Deno.readFileSync(`${config.runtimePath}/${name}`));
const pyodideSource = SOURCE_PATCHES.reduce((source, [text, replacement]) => {
  if (!source.includes(text)) throw new Error(`pyodide.asm.mjs lacks the text to patch: ${text}`);
  return source.replaceAll(text, replacement);
}, readRuntimeFile("pyodide.asm.mjs").toString());
const loaderSource = `function defineLoader() {\n${readRuntimeFile("pyodide.js")}\n}`;
const wasmBinary = readRuntimeFile("pyodide.asm.wasm");
Deno.permissions.revokeSync({ name: "read" }); // the last permission

// `members[index]` is a zip member's archive, offset, stored size and compression. A null method means a whole file.
function readMember(index) {
  const [archiveIndex, offset, size, method] = members[index];
  const archive = archives[archiveIndex];
  if (method === null) return readRange(archive, 0, Buffer.alloc(size));
  const header = readRange(archive, offset, Buffer.alloc(ZIP_HEADER_BYTES));
  const dataOffset = offset + ZIP_HEADER_BYTES + header.readUInt16LE(26) + header.readUInt16LE(28);
  const data = readRange(archive, dataOffset, Buffer.alloc(size));
  return method ? zlib.inflateRawSync(data) : data;
}

const context = vm.createContext(vm.constants.DONT_CONTEXTIFY, {
  codeGeneration: { strings: false },
  microtaskMode: "afterEvaluate",
});
const RealmBytes = context.Uint8Array;
const getBuffer = Object.getOwnPropertyDescriptor(WebAssembly.Memory.prototype, "buffer").get;
let isTainted = false;
let writtenBytes = 0;

// `realm.js` keeps these in closures, and passes them only numbers.
const hostFunctions = {
  getTime: () => performance.now(),
  getRandomByte: () => crypto.getRandomValues(new Uint8Array(1))[0],
  readMember(index) {
    try {
      return new RealmBytes(readMember(index));
    } catch (error) {
      if (!(error instanceof RangeError)) Deno.exit(1); // an I/O error, which must not count as the worker's crash
      throw error;
    }
  },
  markTainted() {
    if (!isTainted) sendMessage(TAINTED);
    isTainted = true;
  },
  countWrittenBytes(count) {
    if ((writtenBytes += count) > config.maxWrittenBytes) stopWorker("output_mb");
  },
};

function getMemory() {
  return new Uint8Array(getBuffer.call(realm.memory));
}

function restoreMemory() {
  const memory = getMemory();
  readRange(snapshotFile, 0, memory.subarray(0, config.snapshot.usedBytes));
  memory.fill(0, config.snapshot.usedBytes);
}

// It gets the realm's functions before any submission can replace them.
const realm = {};
for (const source of [...config.scripts, loaderSource, pyodideSource]) vm.runInContext(source, context);
context.startRealm(hostFunctions, JSON.stringify({ ...config, tree }), new RealmBytes(wasmBinary), (exports) => {
  Object.assign(realm, exports);
  if (snapshotFile) restoreMemory();
});
vm.runInContext("", context); // runs the realm's microtasks
if (context.startupError !== null) throw new Error(context.startupError ?? "Pyodide did not finish loading");

if (!snapshotFile) {
  const metadata = realm.describeSnapshot();
  sendMessage(REPLY, Buffer.from(metadata));
  sendMessage(REPLY, getMemory().subarray(0, JSON.parse(metadata).usedBytes));
  Deno.exit(0);
}

// Calls the Python function `handle_message` through the C API, so that honest work never uses the JavaScript bridge.
function callPython(message) {
  const argument = realm.PyBytes_FromStringAndSize(0, message.length);
  getMemory().set(message, realm.PyBytes_AsString(argument) >>> 0);
  const result = realm.PyObject_CallOneArg(config.snapshot.handlerAddress, argument);
  if (!result) stopWorker("");
  const [address, size] = [realm.PyBytes_AsString(result) >>> 0, realm.PyBytes_Size(result) >>> 0];
  if (size > config.maxReplyBytes) stopWorker("output_mb");
  const reply = getMemory().slice(address, address + size);
  realm.Py_DecRef(argument);
  realm.Py_DecRef(result);
  return reply;
}

// The grader kills this process at a limit. The script's timeout only ends a loop after the grader itself was killed.
const callScript = new vm.Script("handleMessage()");
const callContext = vm.createContext(vm.constants.DONT_CONTEXTIFY);
let isPristine = true;
for (;;) {
  const message = receiveMessage();
  if (message[0] === START_WORKER) {
    if (!realm.resetState()) stopWorker("");
    if (!isPristine) restoreMemory();
    isPristine = false;
  }
  writtenBytes = message[0] === REQUEST ? 0 : -Infinity;
  callContext.handleMessage = () => {
    try {
      sendMessage(REPLY, callPython(message.subarray(5)));
    } catch {
      stopWorker("");
    }
  };
  callScript.runInContext(callContext, { timeout: message.readUInt32BE(1) });
  if (message[0] === START_WORKER) realm.limitMemory(); // a worker's files count against no limit
}
