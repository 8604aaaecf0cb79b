import { eventually } from '../../world/processes.js';

/** Takes the next job of a repository's Actions as a runner does, and fails it with this log. */
export async function failNextJob(gitea, repository, log) {
  const headers = { 'content-type': 'application/json' };
  const call = async (method, body) => {
    const url = `${gitea.url}/api/actions/runner.v1.RunnerService/${method}`;
    const reply = await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) });
    if (!reply.ok) throw new Error(`Gitea answered ${reply.status} to ${method}: ${await reply.text()}`);
    return reply.json();
  };
  const { token } = await repository.as('owner')('POST', 'actions/runners/registration-token');
  const { runner } = await call('Register', { name: 'runner', token, labels: ['linux'] });
  Object.assign(headers, { 'x-runner-uuid': runner.uuid, 'x-runner-token': runner.token });

  const { id } = await eventually(async () => (await call('FetchTask', {})).task, { everyMs: 200 });
  const time = new Date().toISOString();
  const rows = log.split('\n').map((content) => ({ time, content }));
  await call('UpdateLog', { taskId: id, index: 0, rows, noMore: true });
  await call('UpdateTask', { state: { id, result: 'RESULT_FAILURE', stoppedAt: time } });
}
