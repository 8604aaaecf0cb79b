// The program that a keeper runs for one landing. It prints the result as JSON.
import { messageOf } from '../domain/errors.js';
import type { Env } from './git.js';
import { Lander } from './landing.js';

// At a shutdown its git is ended, and it then has a moment to undo what that had written.
process.on('SIGTERM', () => {});

const [commonDir = '', checkout, ref, from = '', to = ''] = process.argv.slice(2);
new Lander(commonDir, process.env as Env, checkout).land(ref ? { ref, from, to } : undefined).then(
  (move) => console.log(JSON.stringify(move ?? null)),
  (error) => {
    console.error(messageOf(error));
    process.exitCode = 1;
  },
);
