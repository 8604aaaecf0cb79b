import type { TranscriptEntry } from '../../client/api.js';
import type { Phase, RunEvent } from '../../domain/events.js';
import type { Run } from '../../domain/run.js';
import { clip } from './layout.js';
import type { Look } from './look.js';
import { oneLine } from './text.js';
import { phaseLine, timeline } from './timeline.js';
import { dollars, facts, timeLeft, tokens, waiting } from './words.js';

export interface Live {
  run: Run;
  events: RunEvent[];
  /** What each launch is doing now. */
  activity: Map<string, string>;
  hint: string;
}

const PATHS: Record<Run['mode'], Phase[]> = {
  task: ['preflight', 'coding', 'verifying', 'judging', 'delivering'],
  plan: ['planning'],
  merge: ['delivering'],
  review: ['preflight', 'verifying', 'judging'],
};
const ACTIVITY_LENGTH = 300;

/** One frame of a live run. It always fits the terminal, giving up first what lies ahead and then the oldest steps. */
export function liveView({ run, events, activity, hint }: Live, look: Look, rows: number): string[] {
  const { paint, now } = look;
  const steps = timeline(events, look, activity);
  if (run.phase === 'queued' && steps.length === 0) steps.push(phaseLine('queued', 'busy', look));
  if (run.phase === 'ending') steps.push(phaseLine('ending', 'busy', look));
  if (run.waiting) steps.push(paint('yellow', `    Waiting: ${waiting(run.waiting, now)}`));

  const over = run.phase === 'ending' || run.phase === 'ended';
  const path = PATHS[run.mode];
  const ahead = over ? [] : path.slice(path.indexOf(run.phase) + 1).map((phase) => phaseLine(phase, 'none', look));
  const warnings = run.warnings.slice(-2).map(({ message }) => paint('yellow', `  ! ${oneLine(message)}`));
  const round = run.round > 0 && `round ${run.round} of ${run.rounds}`;
  const footer = paint('dim', `  ${facts(timeLeft(run, now), dollars(run.usage), round, tokens(run.usage), hint)}`);

  const room = Math.max(1, rows - 1);
  const whole = [...steps, ...ahead, '', ...warnings, footer];
  return (whole.length <= room ? whole : [...steps, footer].slice(-room)).map((line) => clip(line, look));
}

/** What an entry says that its process is doing, in a line. */
export function activityOf(entry: TranscriptEntry): string | undefined {
  switch (entry.type) {
    case 'tool.started':
      return `${entry.name} ${entry.input}`.slice(0, ACTIVITY_LENGTH);
    case 'notice':
      return entry.message.slice(0, ACTIVITY_LENGTH);
    case 'text':
    case 'output': {
      const text = entry.text.trimEnd();
      const start = Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1;
      return text.slice(start, start + ACTIVITY_LENGTH) || undefined;
    }
    default:
      return undefined;
  }
}
