import { describeResult } from './check.js';
import type { Phase, RunEvent } from './events.js';
import { isActiveBlocker } from './findings.js';
import { succeeded } from './outcome.js';
import { diffSize, plural } from './text.js';
import { checkMark, delivery, examWritten, type Mark, proofMark, reviewResult, rivalFinished } from './words.js';

export const PHASE_NAMES: Record<Phase, string> = {
  queued: 'Queued',
  planning: 'Planning',
  preflight: 'Preflight',
  coding: 'Coding',
  verifying: 'Checks',
  judging: 'Review',
  delivering: 'Delivery',
  ending: 'Ending',
  ended: 'Ended',
};

/** Something that a stage did or is doing. Its text is as the user or the agent wrote it. */
export interface Item {
  mark: Mark;
  text: string;
  /** The process behind it, while that is running. */
  launch?: string;
}

/** One phase of one round. */
export interface Stage {
  phase: Phase;
  round: number;
  mark: Mark;
  startedAt: string;
  endedAt?: string;
  /** Keyed so that a result takes the place of the line that announced its start. */
  items: Map<string, Item>;
}

export function stagesOf(events: RunEvent[]): Stage[] {
  const stages: Stage[] = [];
  let objected = false;
  for (const event of events) {
    const stage = stages.at(-1);
    if (event.type === 'phase.started' || event.type === 'run.ended') {
      const cutShort = event.type === 'run.ended' || event.phase === 'ending';
      if (stage && !stage.endedAt) close(stage, event.at, objected ? 'bad' : cutShort ? lastMark(events) : 'good');
      objected = false;
      if (cutShort) continue;
      stages.push({ phase: event.phase, round: event.round, mark: 'busy', startedAt: event.at, items: new Map() });
    } else if (stage) {
      const entry = itemOf(event);
      if (entry) stage.items.set(...entry);
      objected ||= objects(event);
    }
  }
  return stages;
}

function close(stage: Stage, at: string, mark: Mark): void {
  // Such as a gap in the proof, which is why a round with passing checks may be followed by another.
  const hasWarning = [...stage.items.values()].some((item) => item.mark === 'warn');
  Object.assign(stage, { endedAt: at, mark: mark === 'good' && hasWarning ? 'warn' : mark });
  for (const [key, { mark, text }] of stage.items)
    stage.items.set(key, { mark: mark === 'busy' ? 'none' : mark, text });
}

/** The stage in which a run ended shares its fate. */
function lastMark(events: RunEvent[]): Mark {
  const status = events.find((event) => event.type === 'run.ended')?.outcome.status;
  if (!status) return 'none';
  return succeeded(status) ? 'good' : status === 'stopped' || status === 'unresolved' ? 'warn' : 'bad';
}

const objects = (event: RunEvent): boolean =>
  (event.type === 'check.finished' && checkMark(event.check) === 'bad') ||
  (event.type === 'proof.finished' && event.proof.hidden === 'failed') ||
  (event.type === 'verdict.reached' && !event.ship);

function itemOf(event: RunEvent): [string, Item] | undefined {
  switch (event.type) {
    case 'command.started':
      if (event.purpose === 'proof')
        return ['the proof', { mark: 'busy', text: `proof: ${event.name}`, launch: event.launch }];
      if (event.purpose === 'exam')
        return ['unseen tests', { mark: 'busy', text: `unseen tests: ${event.name}`, launch: event.launch }];
      return [event.name, { mark: 'busy', text: event.name, launch: event.launch }];
    case 'baseline.finished': {
      const { check } = event;
      const mark = check.result === 'passed' ? 'good' : 'warn';
      return [check.name, { mark, text: `${check.name} on the base: ${describeResult(check)}` }];
    }
    case 'check.finished': {
      const { check } = event;
      return [check.name, { mark: checkMark(check), text: `${check.name}: ${describeResult(check)}` }];
    }
    case 'proof.finished':
      return ['the proof', { mark: proofMark(event.proof), text: event.proof.summary }];
    case 'rival.started':
      return [`rival ${event.name}`, { mark: 'busy', text: `rival ${event.name} (${event.kind}), run ${event.runId}` }];
    case 'rival.finished':
      return [`rival ${event.name}`, { mark: event.outcome ? 'warn' : 'good', text: rivalFinished(event) }];
    case 'rival.chosen':
      return ['the choice', { mark: 'none', text: event.reason }];
    case 'exam.written':
      return ['the exam', { mark: 'none', text: examWritten(event) }];
    case 'agent.started': {
      const text = `${event.name} (${event.kind}${event.resumed ? ', resumed' : ''})`;
      return [`${event.role} ${event.name}`, { mark: 'busy', text, launch: event.launch }];
    }
    case 'agent.finished': {
      const mark = event.result === 'completed' ? 'good' : 'warn';
      return [`${event.role} ${event.name}`, { mark, text: `${event.name}: ${event.result.replace('_', ' ')}` }];
    }
    case 'commit.created':
      return ['coder coder', { mark: 'good', text: diffSize(event.diff) }];
    case 'review.finished': {
      const mark = event.blockers > 0 ? 'bad' : 'good';
      return [`reviewer ${event.reviewer}`, { mark, text: `${event.reviewer}: ${reviewResult(event)}` }];
    }
    case 'verdict.reached': {
      const [first, ...rest] = event.findings.filter(isActiveBlocker);
      const more = rest.length > 0 ? ` (and ${plural(rest.length, 'other')})` : '';
      return first && ['verdict', { mark: 'bad', text: `blocker${more}: ${first.description}` }];
    }
    case 'steer.delivered':
      return [`steer ${event.at}`, { mark: 'none', text: `steered by the ${event.from}: ${event.text}` }];
    case 'pull_request.opened':
      return ['delivery', { mark: 'busy', text: event.url }];
    case 'review.posted':
      return ['posted', { mark: 'none', text: `posted: ${event.url}` }];
    case 'delivery.finished':
      return ['delivery', { mark: 'good', text: delivery(event) }];
    default:
      return undefined;
  }
}
