import { Command } from 'commander';
import { invalidInput } from '../../domain/errors.js';
import { runOrBoard, withGaffer } from '../connection.js';
import { INTERRUPTED } from '../interrupts.js';
import { OVERRIDES, type OverrideFlags, overridesOf, runArgument, type StartFlags, withOptions } from '../options.js';
import { startWork } from '../start.js';

type Flags = OverrideFlags & StartFlags & { only?: boolean };

export const takeover = new Command('takeover')
  .description("end the coder, and continue by hand in the agent's own interface")
  .usage('[options] <run> [-- command...]')
  .addArgument(runArgument())
  .argument('[command...]', 'a program to open in the worktree instead')
  .action(async (name: string, command: string[], flags: Flags) => {
    const id = await hold(name, command, flags);
    if (id) await startWork(flags, (gaffer) => gaffer.get(id));
    else process.exitCode = INTERRUPTED;
  });

withOptions(takeover, 'only', ...OVERRIDES, 'detach', 'json');

/** Answers with the new run's id once the person's program has exited, or with nothing after Ctrl-C before it opened. */
async function hold(name: string, command: string[], flags: Flags): Promise<string | undefined> {
  const interrupted = new AbortController();
  let isOpen = false;
  // Once the program is open, these keys are meant for it.
  const onKey = () => isOpen || interrupted.abort();
  const keys = ['SIGINT', 'SIGQUIT'];
  for (const key of keys) process.on(key, onKey);
  try {
    return await withGaffer(async (gaffer) => {
      const work = await runOrBoard(gaffer, name);
      if ('updates' in work) throw invalidInput(`${work.id} is a board. Name one of its tasks.`);
      const { id } = await work.takeover({
        ...overridesOf(flags),
        command,
        only: flags.only,
        // These two promise what stdout holds.
        stdio: [0, flags.json || flags.detach ? 2 : 1, 2],
        onOpen: () => {
          isOpen = true;
        },
        signal: interrupted.signal,
      });
      return id;
    });
  } catch (error) {
    if (error === interrupted.signal.reason) return undefined;
    throw error;
  } finally {
    for (const key of keys) process.off(key, onKey);
  }
}
