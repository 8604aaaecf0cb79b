import { LineReader, readBytes } from '../files/lines.js';
import { type Exit, launchFiles } from '../process/records.js';
import { type WardenNote, wardenFiles } from './policy.js';

const NAMESPACES =
  'Let bubblewrap create user namespaces. On Ubuntu 24.04 and later that takes an AppArmor profile, and in a ' +
  "container the right to use them: see Gaffer's docs/sandbox.md.";

export class SandboxFailure extends Error {
  constructor(
    readonly problem: string,
    readonly fix: string,
  ) {
    super(`The sandbox failed: ${problem} ${fix}`);
  }
}

export const entriesOf = (dir: string): WardenNote[] => [...new LineReader<WardenNote>(wardenFiles(dir).log).read()];

/** Whether a part of the sandbox was killed, so that the exit says nothing of the command. */
export function wasBroken(dir: string, exit: Exit): boolean {
  if (exit.kind !== 'exited') return exit.kind === 'signalled';
  const entries = entriesOf(dir);
  return !entries.some(({ held }) => held) && (exit.code > 128 || entries.some(({ entered }) => entered));
}

/** Why a sandbox did not start. Only the warden's last word shows that an exit is the command's. */
export function failureOf(dir: string, exit: Exit): SandboxFailure | undefined {
  if (exit.kind !== 'exited' || wasBroken(dir, exit) || entriesOf(dir).some(({ held }) => held)) return undefined;
  const { stdout, stderr } = launchFiles(dir);
  const said = [stdout, stderr].map((file) => readBytes(file, -500).toString().trim()).filter(Boolean);
  const problem = `${said.join('\n') || `It exited with status ${exit.code}`}`.replace(/\.?$/, '.');
  const isRefused = /namespace|uid map|RTM_NEWADDR|not permitted|Permission denied/i.test(problem);
  return new SandboxFailure(problem, isRefused ? NAMESPACES : 'Correct that, and try it with "gaffer doctor".');
}
