// A machine that is out of processes for a moment. A real limit on processes would not hold for root.
const { ChildProcess } = require('node:child_process');
const { existsSync, rmSync } = require('node:fs');
const { basename, join } = require('node:path');

/** Has `spawn` fail as Node's does on EAGAIN, for each program that `isRefused`. Answers with the way back. */
function refuseSpawns(isRefused) {
  const { spawn } = ChildProcess.prototype;
  ChildProcess.prototype.spawn = function (options) {
    const { spawn: start } = this._handle;
    if (isRefused(options.file)) {
      this._handle.spawn = (given) => {
        // A real failure, so that the pipes are as Node leaves them after one.
        start.call(this._handle, { ...given, file: '/no/such/program' });
        return -require('node:os').constants.errno.EAGAIN;
      };
    }
    return spawn.call(this, options);
  };
  return () => Object.assign(ChildProcess.prototype, { spawn });
}

// Loaded through NODE_OPTIONS, it refuses a program once for each file PARENT-PROGRAM in this folder.
const { SHORTAGES } = process.env;
if (SHORTAGES) {
  refuseSpawns((program) => {
    const file = join(SHORTAGES, `${basename(process.argv[1], '.js')}-${basename(program)}`);
    const isDue = existsSync(file);
    rmSync(file, { force: true });
    return isDue;
  });
}

module.exports = { refuseSpawns };
