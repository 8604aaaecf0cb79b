import { describeResult } from '../../domain/check.js';
import type { RunEvent } from '../../domain/events.js';
import { isNews } from '../../domain/preflight-note.js';
import { diffSize, short } from '../../domain/text.js';
import { examWritten, rivalFinished } from '../../domain/words.js';
import { oneLine } from './text.js';
import { clock, delivery, dollars, facts, reviewResult, sentBack, tokens, waiting } from './words.js';

/** The line that a log gets for an event, if the event matters to a reader. */
export function eventLine(event: RunEvent): string | undefined {
  const text = describe(event);
  return text && `${clock(event.at)} ${oneLine(text)}`;
}

/** `eventLine` for one run's events in order. A proof comes again after its mutants, and a phase from the chosen rival. */
export function eventLog(): typeof eventLine {
  const last = new Map<RunEvent['type'], string>();
  return (event) => {
    if (event.type !== 'proof.finished' && event.type !== 'phase.started') return eventLine(event);
    const news = `${event.round} ${describe(event)}`;
    if (news === last.get(event.type)) return undefined;
    last.set(event.type, news);
    return eventLine(event);
  };
}

function describe(event: RunEvent): string | undefined {
  switch (event.type) {
    case 'phase.started':
      if (event.phase === 'ending' || event.phase === 'ended') return undefined;
      return event.phase === 'preflight' || event.phase === 'planning' || event.round === 0
        ? event.phase
        : `round ${event.round}: ${event.phase}`;
    case 'command.started':
      return event.purpose === 'setup' ? 'running the set-up' : undefined;
    case 'baseline.finished':
      return `check ${event.check.name} on the base: ${describeResult(event.check)}`;
    case 'preflight.finished':
      return isNews(event.note) ? `preflight: ${event.note}` : undefined;
    case 'agent.started':
      return `${who(event)} ${event.resumed ? 'resumed' : 'started'} (${event.kind})`;
    case 'agent.finished':
      if (event.result === 'completed' && event.role !== 'coder') return undefined;
      return facts(`${who(event)} ${event.result.replace('_', ' ')}`, dollars(event.usage), tokens(event.usage));
    case 'commit.created':
      return `commit ${short(event.commit)}: ${diffSize(event.diff)}`;
    case 'check.finished':
      return `check ${event.check.name}: ${describeResult(event.check)}`;
    case 'proof.finished':
      return `proof: ${event.proof.summary}`;
    case 'rival.started':
      return `rival ${event.name} started (${event.kind}), as run ${event.runId}`;
    case 'rival.finished':
      return rivalFinished(event);
    case 'rival.chosen':
      return event.reason;
    case 'exam.written':
      return examWritten(event);
    case 'review.finished':
      return `reviewer ${event.reviewer}: ${reviewResult(event)}`;
    case 'round.finished':
      return event.message && sentBack(event.message);
    case 'steer.delivered':
      return `steered by the ${event.from}: ${event.text}`;
    case 'supervisor.assessed':
      return event.action === 'stop' ? `the supervisor stops the run: ${event.message}` : undefined;
    case 'wait.started':
      return `waiting: ${waiting(event, Date.parse(event.at))}`;
    case 'pull_request.opened':
      return `opened pull request ${event.url}`;
    case 'review.posted':
      return `posted the review: ${event.url}`;
    case 'delivery.finished':
      return `delivered ${short(event.commit)}: ${delivery(event)}`;
    case 'warning':
      // Preflight's own line says that the base is red.
      return event.kind === 'baseline_red' ? undefined : `warning: ${event.message}`;
    case 'run.ended':
      return `ended: ${event.outcome.status} (${event.outcome.reason})`;
    default:
      return undefined;
  }
}

const who = ({ role, name }: { role: string; name: string }) => (name === role ? role : `${role} ${name}`);
