// Kills a lander as soon as its event loop turns with the checkout's index locked.
const { existsSync } = require('node:fs');

const look = () => {
  if (existsSync(`${process.argv[2]}/index.lock`)) process.kill(process.pid, 'SIGKILL');
  setImmediate(look);
};
look();
