// Kills a program just before it would give git's lock on an index back.
const promises = require('node:fs/promises');

const { rm } = promises;
promises.rm = (path, options) =>
  String(path).endsWith('/index.lock') ? process.kill(process.pid, 'SIGKILL') : rm(path, options);
