// Hands a task to Gaffer, and follows it to its outcome.
//   node examples/client.js REPO "what to do"
import { connect, exitCodeOf, GafferError } from 'gaffer';

const [repo, prompt] = process.argv.slice(2);
const gaffer = await connect({ onNotice: console.error });
try {
  const run = await gaffer.start({ repo, task: { prompt } });
  console.log(`Run ${run.id}: ${await run.url()}`);

  for await (const event of run.events()) {
    if (event.type === 'phase.started') console.log(`Round ${event.round}: ${event.phase}`);
    if (event.type === 'check.finished') console.log(`  ${event.check.name} ${event.check.result}`);
  }

  // A run that fails is an outcome, not an exception.
  const { outcome, branch } = await run.result();
  console.log(`${outcome.status} (${outcome.reason}), on ${branch ?? 'no branch'}`);
  process.exitCode = exitCodeOf(outcome);
} catch (error) {
  if (!(error instanceof GafferError)) throw error;
  console.error(`${error.code}: ${error.message}`);
  process.exitCode = 2;
} finally {
  await gaffer.close();
}
