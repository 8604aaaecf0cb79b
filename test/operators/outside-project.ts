// Not run, only compiled: by client.test.ts, in a project of its own that depends on the built package.
import { connect, type ErrorCode, exitCodeOf, GafferError, type Run, type Status } from 'gaffer';
import { createActivities, type HostOptions, runWorker } from 'gaffer/worker';
import type { runTask } from 'gaffer/workflows';

export async function use(signal: AbortSignal, { connection }: HostOptions): Promise<unknown> {
  await using gaffer = await connect();
  const run = await gaffer.start({ repo: '.', task: { id: 'PARSE-12', prompt: 'Parse ISO weeks.' }, signal });
  for await (const event of run.events({ signal })) {
    if (event.type === 'check.finished') event.check.counts?.passed satisfies number | undefined;
    // @ts-expect-error Only some events have a check.
    event.check;
  }
  const { outcome } = await run.result();
  outcome.status satisfies Status;
  // @ts-expect-error A reason belongs to its status.
  if (outcome.status === 'shipped' && outcome.reason === 'deadline') exitCodeOf(outcome);
  // @ts-expect-error A task needs its text.
  await gaffer.start({ task: { id: 'PARSE-13' } });

  await run.steer('Use UTC.').catch((error) => error instanceof GafferError && (error.code satisfies ErrorCode));
  (await (await gaffer.board({ tasks: { path: 'tasks' }, jobs: 2 })).result()).tasks[0]?.runId;
  (await gaffer.settle(run.id, { action: 'discard' })).settlement?.result;
  await runWorker({ signal, repos: ['.'] });
  await createActivities({ connection });
  return (start: typeof runTask): Promise<Run> => start({ repo: '.', task: { prompt: 'Parse ISO weeks.' } });
}
