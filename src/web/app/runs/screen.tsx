import { GitBranchIcon, ShieldLockIcon, WorkflowIcon } from '@primer/octicons-react';
import { Link } from 'wouter';
import { blocks } from '../../../domain/check.js';
import type { RunEvent } from '../../../domain/events.js';
import type { Run } from '../../../domain/run.js';
import { short } from '../../../domain/text.js';
import type { RunPage } from '../../protocol.js';
import { boardAddress } from '../data/address.js';
import { useRead } from '../data/calls.js';
import { Changes } from '../diff/changes.js';
import { placeFindings } from '../diff/remarks.js';
import { Outward } from '../parts/controls.js';
import type { Hearer } from '../parts/feedback.js';
import { Loaded, Section, useTitle } from '../parts/states.js';
import { Prose, Repo, TaskName } from '../parts/text.js';
import { Ago } from '../parts/time.js';
import { Checks } from './checks.js';
import { Exam } from './exam.js';
import { Plan } from './plan.js';
import { Requirements } from './requirements.js';
import { Rivals } from './rivals.js';
import { Timeline } from './timeline.js';
import { Transcript } from './transcript.js';
import { Verdict } from './verdict.js';

const RIVALS_MS = 1500;

export function RunScreen({ id }: { id: string }) {
  const query = useRead(
    'run',
    { run: id },
    {
      // A rival's changes are announced under its own id.
      refetchInterval: ({ state }) => (state.data?.run.rivals?.some(({ outcome }) => !outcome) ? RIVALS_MS : false),
    },
  );
  useTitle(query.data?.run.task.title ?? 'Run');
  return (
    <Loaded query={query} what="the run">
      {(page) => <RunView {...page} />}
    </Loaded>
  );
}

/** What it is doing comes first while a run goes on, then why it failed, and otherwise what it did. */
function orderOf({ outcome, checks }: Run): ('changes' | 'checks' | 'transcript')[] {
  if (!outcome) return ['transcript', 'checks', 'changes'];
  return checks.some(blocks) ? ['checks', 'changes', 'transcript'] : ['changes', 'checks', 'transcript'];
}

/** A task's first line is often its title, which the screen has already. */
function withoutTitle(prompt: string, title: string): string {
  const [first = '', ...rest] = prompt.trim().split('\n');
  return first.replace(/^#+/, '').trim() === title ? rest.join('\n').trim() : prompt;
}

function hearerOf(
  { id: run, state, outcome, phase, rivals, choice }: Run,
  events: RunEvent[],
  isHere: boolean,
): Hearer {
  if (state === 'discarded') return { run, as: 'afresh' };
  if (state === 'question') return { run, as: 'answer' };
  if (outcome) return { run, as: state === 'ready' || state === 'landed' ? 'change' : 'retry' };
  const coder = events.filter((event) => event.type === 'agent.started').findLast(({ role }) => role === 'coder');
  const isAtWork = coder && !events.some((event) => event.type === 'agent.finished' && event.launch === coder.launch);
  // The phase begins before its coder and outlasts it, but it is all that is known of rivals and of other hosts.
  const isKnown = isHere && !(rivals && !choice);
  const deaf =
    phase === 'coding' && (isAtWork || !isKnown)
      ? undefined
      : 'No coder is running now. What you write is kept until one is, or the run has ended.';
  return { run, as: 'steer', deaf, isCommand: coder?.kind === 'command' };
}

function RunView({ run, events, prompt, reviews, exam, temporalUrl, elsewhere }: RunPage) {
  const { id, task, repo, base, boardId, startedAt, sandboxed, pullRequest } = run;
  const logs = useRead('logs', { run: id }, { enabled: !elsewhere });
  const hasChanges = !elsewhere && run.mode !== 'plan' && run.mode !== 'merge';
  const asked = withoutTitle(prompt ?? '', task.title);
  const to = hearerOf(run, events, !elsewhere);
  const parts = {
    changes: hasChanges && <Changes key="changes" run={run} to={to} findings={placeFindings(run, reviews)} />,
    checks: run.checks.length > 0 && <Checks key="checks" run={run} logs={logs.data ?? []} />,
    transcript: !elsewhere && <Transcript key="transcript" run={run} events={events} logs={logs} />,
  };
  const order = orderOf(run).filter((part) => parts[part]);
  return (
    <>
      <div className="heading">
        <div>
          <h1>
            <TaskName {...task} />
          </h1>
          <p className="facts">
            <Repo path={repo} />
            {base.commit && (
              <span>
                <GitBranchIcon size={14} /> from {base.ref} at <code>{short(base.commit)}</code>
              </span>
            )}
            {boardId && (
              <Link href={boardAddress(boardId)}>
                <WorkflowIcon size={14} /> Board
              </Link>
            )}
            <span>
              <ShieldLockIcon size={14} /> {sandboxed ? 'Sandboxed' : 'Not sandboxed'}
            </span>
            <span>
              started <Ago at={startedAt} />
            </span>
            <span>
              run <code>{id}</code>
            </span>
          </p>
        </div>
        <div className="buttons">
          <Outward href={pullRequest?.url}>Pull request #{pullRequest?.number}</Outward>
          <Outward href={temporalUrl}>Temporal UI</Outward>
        </div>
      </div>
      <div className="columns run">
        <div>
          <Verdict run={run} to={to} isHere={!elsewhere} logs={logs.data ?? []} />
          {run.rivals && <Rivals run={run} />}
          {elsewhere && <p className="card none-yet">{elsewhere}</p>}
          {(asked || run.asked?.[0]) && (
            <Section title="What was asked">
              <div className="card rows">
                {asked && <Prose className="asked" text={asked} />}
                {run.asked?.map((text, index) => (
                  <div key={index} className="asked">
                    <strong className="dim">Added later</strong>
                    <Prose text={text} />
                  </div>
                ))}
              </div>
            </Section>
          )}
          {run.requirements?.[0] && <Requirements rows={run.requirements} />}
          {run.plan?.dir && <Plan run={id} repo={repo} plan={run.plan} />}
          {exam.length > 0 && <Exam run={run} tests={exam} />}
          {order.map((part) => parts[part])}
        </div>
        <div className="pinned">
          {order.length > 1 && (
            <nav className="switch" aria-label="On this page">
              {order.map((part) => (
                <a key={part} href={`#${part}`}>
                  {part.replace(/./, (first) => first.toUpperCase())}
                </a>
              ))}
            </nav>
          )}
          <Timeline run={run} events={events} />
        </div>
      </div>
    </>
  );
}
