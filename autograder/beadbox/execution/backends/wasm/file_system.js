// The file system of a worker, which exists only in its realm: the read-only libraries, and directories in memory.
"use strict";

const ERRNO = { ENOENT: 44, EINVAL: 28, EROFS: 69 }; // Emscripten's numbers
const [DIRECTORY_MODE, FILE_MODE] = [0o40555, 0o100444];

// In `tree`, a directory is an object and a file is `[size, index]`, where `readMember(index)` returns its bytes.
function createLibraryType(FS, MEMFS, tree, readMember) {
  const refuseChange = () => {
    throw new FS.ErrnoError(ERRNO.EROFS);
  };
  const nodeOperations = {
    getattr: MEMFS.node_ops.getattr,
    readdir: (node) => [".", "..", ...Object.keys(node.entry)],
    lookup(parent, name) {
      if (!Object.hasOwn(parent.entry, name)) throw new FS.ErrnoError(ERRNO.ENOENT);
      return createNode(parent, name, parent.entry[name]);
    },
    ...Object.fromEntries(
      ["setattr", "mknod", "rename", "unlink", "rmdir", "symlink"].map((key) => [key, refuseChange]),
    ),
  };
  const streamOperations = {
    open({ node }) {
      if (FS.isFile(node.mode)) node.contents ??= readMember(node.entry[1]);
    },
    llseek: MEMFS.stream_ops.llseek,
    read: MEMFS.stream_ops.read,
    mmap: MEMFS.stream_ops.mmap,
  };

  function createNode(parent, name, entry) {
    const isFile = Array.isArray(entry);
    const node = FS.createNode(parent, name, isFile ? FILE_MODE : DIRECTORY_MODE, 0);
    node.atime = node.mtime = node.ctime = 0;
    const usedBytes = isFile ? entry[0] : 0;
    return Object.assign(node, { entry, usedBytes, node_ops: nodeOperations, stream_ops: streamOperations });
  }

  return { mount: () => createNode(null, "/", tree) };
}

function redirectStream(FS, fd, path, flags) {
  const stream = FS.open(path, flags);
  FS.closeStream(stream.fd);
  return FS.createStream(stream, fd);
}

// Drops every node and descriptor, and opens `streams` again: a snapshot's memory refers to them by number.
function resetFileSystem(FS, MEMFS, libraryType, scratchDirectory, streams) {
  Object.assign(FS, { root: null, nameTable: new Array(4096), nextInode: 1, streams: [], currentPath: "/" });
  FS.mount(MEMFS, {}, "/");
  for (const directory of ["/dev", "/lib", "/tmp", scratchDirectory]) FS.mkdir(directory);
  FS.mkdev("/dev/null", FS.makedev(1, 3));
  FS.mount(libraryType, {}, "/lib");
  FS.chdir(scratchDirectory);
  for (const { fd, path, flags, position } of streams) redirectStream(FS, fd, path, flags).position = position;
}
