import { isatty } from 'node:tty';
import which from 'which';
import { hasInterface, interfaceOf } from '../agents/interface.js';
import { type Agent, type Config, overridesIn } from '../domain/config.js';
import { GafferError, invalidInput, refused } from '../domain/errors.js';
import type { Retry } from '../domain/spec.js';
import { shellLine } from '../domain/text.js';
import { awaitExit } from '../process/custody.js';
import { self } from '../process/identity.js';
import type { Terminal } from '../process/launch.js';
import type { Admission } from '../run/admission/admit.js';
import { conversationOf } from '../run/admission/left-off.js';
import { onBoard } from '../run/admission/rejoin.js';
import { draftRetry, sourceAgain } from '../run/admission/retry.js';
import { captureEnvironment } from '../run/environment/capture.js';
import { startLaunch } from '../run/launches.js';
import { OpenRun, RunEnded } from '../run/open-run.js';
import { objectionTo } from '../run/rounds.js';
import { TAKEOVER } from '../run/takeover.js';
import { faceOf } from '../store/contest.js';
import type { RunFolder } from '../store/run-folder.js';
import { runsOfTask } from '../store/task-lock.js';
import type { RunHandle, TakeoverOptions } from './api.js';
import type { ClientContext } from './context.js';
import { launchRetry } from './starting.js';

/** A timeout that suits a coder must not close the program under a person's hands. */
const LEAST_TIMEOUT_MS = 4 * 3_600_000;

const OWN_TERMINAL: Terminal = [0, 1, 2];

type Held = Pick<RunHandle, 'id' | 'stop'> & {
  folder: RunFolder;
  until(isReached: () => boolean, signal: AbortSignal): Promise<void>;
};

/** Ends `old`, and admits a retry whose first round is a person's. */
export async function admitTakeover(context: ClientContext, old: Held, options: TakeoverOptions): Promise<Admission> {
  const env = captureEnvironment(context.env);
  const signal = context.signal(options.signal);
  const flags = overridesIn(options);
  await assertPossible(new OpenRun(old.folder), options, env);
  signal.throwIfAborted();
  if (!old.folder.has('outcome')) context.notice(`Stopping run ${old.id}, and saving its work.`);
  if (old.folder.custody === 'held') await old.stop();

  const retry = await draftRetry(old.folder, { ...flags, takeover: self() }, env);
  const timeout = Math.max(retry.config.timeout, flags.timeout === undefined ? LEAST_TIMEOUT_MS : 0);
  const placed = await onBoard({ ...retry, config: { ...retry.config, timeout } }, old.folder, env, options.only);
  const admission = await launchRetry(context, placed, env);
  if (admission.joined) throw laterRun(admission.run.id);
  return admission;
}

/** Opens the person's program once the run's worktree is ready, and resolves once it has exited. */
export async function lendTerminal(context: ClientContext, handle: Held, options: TakeoverOptions): Promise<void> {
  try {
    await open(context, handle, options);
  } catch (error) {
    // A run that ended by itself tells why in its outcome.
    if (error instanceof RunEnded) return;
    await handle.stop();
    throw error;
  }
}

const laterRun = (id: string) => refused(`The task has a later run, which is still running: gaffer takeover ${id}`);

/** All that can be refused is refused while the coder still runs. */
async function assertPossible(old: OpenRun, options: TakeoverOptions, env: Record<string, string>): Promise<void> {
  const { spec, folder } = old;
  if (spec.mode !== 'task') throw refused(`Run ${spec.id} has no coder to take over from.`);
  const latest = runsOfTask(folder.home, spec).at(-1);
  if (latest && latest.id !== faceOf(folder).id && !latest.has('outcome')) throw laterRun(latest.id);
  if (folder.contest && !folder.contest.has('choice')) {
    throw refused(`The rivals of run ${folder.contest.id} are still at work. Wait for the choice, or stop them first.`);
  }
  const { config } = await sourceAgain(old, options, env);
  const { command: [program] = [], stdio = OWN_TERMINAL } = options;
  // A path may lie in the worktree, which does not exist yet.
  if (program && !program.includes('/') && !which.sync(program, { path: env.PATH, nothrow: true })) {
    const hint = program.includes(' ') ? ` For a line of shell: ${shellLine('--', 'bash', '-c', program)}` : '';
    throw new GafferError('missing_program', `"${program}" is not on PATH.${hint}`);
  }
  const agent = program ? undefined : agentToOpen(config, conversationOf(old));
  if (agent && !isatty(stdio[0])) {
    throw invalidInput(`Opening ${agent.kind} needs a terminal. Without one: gaffer takeover ${spec.id} -- COMMAND`);
  }
}

/** The agent whose conversation it is, which may be a fallback. Undefined for one that has no interface. */
function agentToOpen({ agent, fallbacks }: Config, conversation: Retry['conversation']): Agent | undefined {
  const last = [agent, ...fallbacks].find(({ kind }) => kind === conversation?.kind) ?? agent;
  return hasInterface(last) ? last : undefined;
}

async function open(context: ClientContext, handle: Held, options: TakeoverOptions): Promise<void> {
  const { notice } = context;
  const signal = context.signal(options.signal);
  const run = new OpenRun(handle.folder, signal);
  if (run.config.setup) notice(`Setting up a worktree for run ${handle.id}.`);
  await handle.until(() => run.stored('handed-over') === true, signal);
  run.assertOpen();

  const { dir: cwd, gitDir } = run.worktree('coder');
  const { conversation } = run.spec.retry ?? {};
  const given = options.command?.length ? options.command : undefined;
  const agent = given ? undefined : agentToOpen(run.config, conversation);
  const session = conversation?.kind === agent?.kind ? conversation?.session.id : undefined;
  const sandboxed = run.config.sandbox !== undefined;
  const argv = agent ? interfaceOf(agent, { session, cwd, sandboxed }) : (given ?? [run.env.SHELL || 'bash']);

  const what = agent ? `${agent.kind} on ${session ? "the coder's" : 'a new'} conversation` : shellLine(...argv);
  notice(`Opening ${what} in ${cwd}${sandboxed && !agent ? ', outside the sandbox' : ''}.`);
  const objection = objectionTo(run, 0);
  if (objection) notice(`Why the work did not ship: ${run.redact(objection.ending.message)}`);
  const time = new Date(run.deadline).toLocaleTimeString([], { timeStyle: 'short' });
  notice(`Exit with 0 to have the work checked. It is saved however you leave. The run's deadline is ${time}.`);
  options.onOpen?.(cwd);
  const occupant = agent && { agent, writable: [gitDir] };
  await startLaunch(run, TAKEOVER, { argv, cwd, round: 1, terminal: options.stdio ?? OWN_TERMINAL, occupant });
  await awaitExit(run.launchDir(TAKEOVER), { signal });
}
