// Tells a person what needs them, through their own command or the desktop.
import type { Notice } from '../domain/inbox.js';
import type { Source } from '../domain/spec.js';
import { asLine, clip } from '../domain/text.js';
import type { Env } from '../git/git.js';
import { launchHook, persistently } from './hooks.js';
import { bash } from './launches.js';

export const DESKTOP = process.platform === 'darwin' ? 'osascript' : 'notify-send';

const HEADINGS = {
  question: 'has a question',
  failed: 'needs you',
  stale: 'is stale',
  ready: 'is ready to land',
  board_ended: 'has ended',
};

const SHOW = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];

/** Starts the source's `notify` in the launch `dir`, which is claimed once and so never notifies twice. */
export function startNotifying(dir: string, source: Source, notice: Notice, env: Env): Promise<void> {
  const { notify } = source.config;
  const argv = typeof notify === 'string' ? bash(notify) : onDesktop(notice);
  return persistently(() => launchHook(dir, source, { argv, input: notice, env }));
}

/** An agent wrote some of this text, so it goes as arguments and never as script or markup. */
function onDesktop(notice: Notice): string[] {
  const line = (text: string) => clip(asLine(text), 200);
  const title = `Gaffer: ${line('taskId' in notice ? notice.taskId : notice.title)} ${HEADINGS[notice.kind]}`;
  const body = `${line(notice.message)}\n${notice.next}`;
  if (DESKTOP === 'osascript') return [DESKTOP, ...SHOW.flatMap((statement) => ['-e', statement]), title, body];
  const plain = body.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('\\', '\\\\');
  return [DESKTOP, '--app-name=Gaffer', '--', title, plain];
}
