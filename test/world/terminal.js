// A command in a real pseudo-terminal, with an emulator that answers its queries and keeps its screen.
import xterm from '@xterm/headless';
import { eventually } from './processes.js';
import { quoted } from './scripts.js';
import { GAFFER } from './world.js';

const [cols, rows] = [160, 50];

export function gafferInTerminal(repo, args, env = {}) {
  const command = `stty cols ${cols} rows ${rows}; exec ${[process.execPath, GAFFER, ...args].map(quoted).join(' ')}`;
  const flags =
    process.platform === 'darwin' ? ['-q', '/dev/null', 'sh', '-c', command] : ['-qec', command, '/dev/null'];
  const options = { cwd: repo.dir, stdin: 'pipe', env: { TERM: 'xterm-256color', SHELL: '/bin/bash', ...env } };
  const exited = repo.world.exec('script', flags, options);
  const emulator = new xterm.Terminal({ cols, rows, allowProposedApi: true });
  const type = (keys) => void exited.stdin.write(keys);
  exited.stdout.on('data', (bytes) => emulator.write(bytes));
  emulator.onData(type);

  const screen = () => {
    const { active } = emulator.buffer;
    return Array.from({ length: active.length }, (_, row) => active.getLine(row).translateToString(true)).join('\n');
  };
  const shows = (pattern) =>
    eventually(() => screen().match(pattern)).catch(() => {
      throw new Error(`The terminal never showed ${pattern}:\n${screen()}`);
    });
  /** For keys that do no harm twice. A program ignores those that come just after it has asked. */
  const pressUntil = (keys, pattern) => {
    const pressing = setInterval(type, 1000, keys);
    return shows(pattern).finally(() => clearInterval(pressing));
  };
  return { exited, type, screen, shows, pressUntil, close: () => exited.kill('SIGKILL') };
}
