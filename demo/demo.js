// Runs the real `gaffer` command on a sample repository, with scripts in place of agents.
import assert from 'node:assert/strict';
import { parseArgs, styleText } from 'node:util';
import { createScratch } from './scratch.js';

const { web } = parseArgs({ options: { web: { type: 'boolean' } } }).values;

let shown;
let interrupted = false;
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => {
    interrupted = true;
    shown?.kill('SIGINT');
  });
}
// The demo still has to clean up when its terminal or pipe has closed.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

const paint = (style, text) => (process.stdout.hasColors?.() ? styleText(style, text) : text);
const say = (...lines) => console.log(`${lines.map((line) => paint('magenta', `# ${line}`)).join('\n')}\n`);

const show = (...args) => showExiting(0, ...args);

async function showExiting(expected, ...args) {
  assert(!interrupted);
  console.log(paint('bold', `$ gaffer ${args.map((word) => (word.includes(' ') ? `"${word}"` : word)).join(' ')}`));
  shown = scratch.gaffer(args, { stdout: 'inherit', stderr: 'inherit', reject: false });
  const { exitCode } = await shown;
  console.log();
  assert(exitCode === expected, `gaffer ${args[0]} exited with ${exitCode}.`);
}

async function eventsOf(task, type) {
  const { stdout } = await scratch.gaffer(['events', task], { lines: true });
  return stdout.map((line) => JSON.parse(line)).filter((event) => event.type === type);
}

async function expectOutcome(task, expected) {
  const { status } = (await scratch.json('show', task)).outcome;
  assert(status === expected, `${task} ended as ${status}, not as ${expected}.`);
}

async function shipOnSecondAttempt() {
  say('A new task. The first attempt passes its tests, but no test runs one of its lines. So Gaffer sends it back.');
  await show('run', '-f', 'tasks/TIME-2.md');
  await expectOutcome('TIME-2', 'shipped');
  const proofs = await eventsOf('TIME-2', 'proof.finished');
  assert.deepEqual([proofs[0].proof.missing, proofs.at(-1).proof.missing], [['unreached'], []]);
}

async function findAlreadyDone() {
  say('A task that is still listed as open, though its work is on main already.');
  await show('run', '-f', 'tasks/TIME-1.md');
  await expectOutcome('TIME-1', 'already_done');
  assert.deepEqual(await eventsOf('TIME-1', 'agent.started'), []);
}

async function workOvernight() {
  say('A goal becomes a folder of tasks.');
  await show('plan', 'Count durations in working days, and document it', '-o', 'plans/workdays');
  say('They are the board for the night. One task asks a question, which blocks the next.');
  await showExiting(30, 'board', 'plans/workdays');
}

async function openTheMorning() {
  say('The morning, in a browser: answer the question, read the diffs, and land it all. Ctrl-C ends the demo.');
  await show('web');
}

async function clearTheMorning() {
  const [{ id: board }] = await scratch.json('board', '--list');
  say('The morning: land what is verified without reading it, and see what needs you.');
  await show('merge', '--verified');
  await show('inbox');
  await show('retry', 'TIME-3', 'Eight hours.');
  await show('attach', board);
  say('No test can vouch for a README, so that task is only checked. Read it, and land the board.');
  await show('merge', board);
  await show('inbox');
  assert.deepEqual(await scratch.json('inbox'), []);
}

say(
  'The planner, the coder and the reviewers in this demo are scripts: no model, no key.',
  'The rest is real: Gaffer, a Temporal server, git and the tests.',
);
const scratch = await createScratch();
if (scratch.noSandbox) say(`These scripts run without the sandbox, which does not work here: ${scratch.noSandbox}`);
try {
  await scratch.commitSample();
  await shipOnSecondAttempt();
  await findAlreadyDone();
  await workOvernight();
  await (web ? openTheMorning() : clearTheMorning());
} catch (error) {
  console.error(interrupted ? 'The demo was interrupted.' : `The demo failed: ${error.message}`);
  process.exitCode = interrupted ? 130 : 1;
} finally {
  await scratch.remove();
  say('The service is stopped and the scratch folder removed. Nothing is left running.');
}
