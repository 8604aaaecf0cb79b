// One task with Sandcastle, in its fastest form: a worktree on a branch of its own, and no container.
// Usage, in the checkout: node task.js TASK_ID CODER CHECK
import assert from 'node:assert/strict';
import { createSandbox } from '@ai-hero/sandcastle';
import { noSandbox } from '@ai-hero/sandcastle/sandboxes/no-sandbox';

const [id, coder, check] = process.argv.slice(2);
process.env.GAFFER_TASK_ID = id;

const agent = {
  name: 'scripted',
  env: {},
  captureSessions: false,
  buildPrintCommand: ({ prompt }) => ({ command: coder, stdin: prompt }),
  parseStreamLine: () => [],
};

const sandbox = await createSandbox({ branch: `sandcastle/${id}`, sandbox: noSandbox() });
try {
  const { commits } = await sandbox.run({ agent, prompt: 'Do the task.' });
  assert.equal(commits.length, 1);
  assert.equal((await sandbox.exec(check)).exitCode, 0);
} finally {
  await sandbox.close();
}
