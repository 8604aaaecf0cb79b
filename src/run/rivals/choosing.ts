// Gathers what the choice rests on: each finalist's evidence, its tests on the others' code, and a reviewer's opinion.

import { stands } from '../../domain/exam/exam.js';
import { testsIn } from '../../domain/exam/results.js';
import { earnsVerified } from '../../domain/proof/proof.js';
import { testFiles } from '../../domain/proof/test-files.js';
import { bestByEvidence, choose, type Finalist, type Picked } from '../../domain/rivals/choice.js';
import { filesAt } from '../../git/files.js';
import { BYTES } from '../../git/git.js';
import { failingOnBase } from '../checks/baseline.js';
import { runTestFiles } from '../exam/overlay.js';
import type { OpenRun } from '../open-run.js';
import { testingChecks } from '../proof/testing-checks.js';
import { doubtOnTests } from '../proof/verdict.js';
import { requireCandidate } from '../rounds.js';
import { type Attempt, compare, type FailedOnRival } from './comparing.js';
import { nameOf } from './record.js';

export async function chooseAmong(run: OpenRun, rivals: OpenRun[]): Promise<Picked> {
  const finalists = rivals.map(finalistOf);
  const best = bestByEvidence(finalists);
  if (best.length === 1) return choose(finalists, []);
  run.enter('judging', 1);
  const upsets = await run.once('upsets', () => crossTests(run, best));
  const { standing, opinion } = await compare(run, best, upsets);
  return choose(finalists, standing, opinion);
}

function finalistOf(rival: OpenRun): Finalist & Attempt {
  const { proof, exam = [] } = rival.folder.view();
  const events = rival.events.all();
  const coded = events.findLastIndex((event) => event.type === 'agent.finished' && event.role === 'coder');
  return {
    name: nameOf(rival),
    candidate: requireCandidate(rival, rival.stored('ready') ?? 1),
    missedSteers: events.slice(coded + 1).filter((it) => it.type === 'steer.delivered' && it.from === 'user').length,
    isWeakened: doubtOnTests(rival) !== undefined,
    isVerified: earnsVerified(proof),
    examFailures: exam.filter(stands).length,
  };
}

/** A test that does not load on another's code needs another interface, and says nothing of who is right. */
async function crossTests(run: OpenRun, attempts: Attempt[]): Promise<FailedOnRival[]> {
  const known = failingOnBase(run);
  const upsets: FailedOnRival[] = [];
  for (const [index, author] of testingChecks(run).length > 0 ? attempts.entries() : []) {
    const paper = await testsOf(run, author);
    for (const { name, candidate } of attempts.filter((other) => other !== author)) {
      const sitting = { round: 1, commit: candidate.commit, name: `rival${index + 1}`, isSecret: false };
      for (const { file, result, output } of await runTestFiles(run, sitting, { ...paper, known })) {
        const text = paper.tests.find((test) => test.file === file)?.text ?? '';
        if (result === 'failed') upsets.push({ author: author.name, file, on: name, text, output });
      }
    }
  }
  return upsets;
}

/** The test files that an attempt added or changed. */
async function testsOf({ git, config }: OpenRun, { candidate }: Attempt) {
  const [present, isTest] = [await filesAt(git, candidate.commit), testFiles(config.tests)];
  const files = [];
  for (const file of candidate.paths.filter((path) => isTest(path))) {
    const { id = '', mode = '' } = present.get(file) ?? {};
    if (!mode.startsWith('100')) continue;
    const content = Buffer.from((await git.run(['cat-file', 'blob', id], BYTES)).stdout, 'latin1');
    files.push({ file, content, text: content.toString(), mode: Number.parseInt(mode.slice(3), 8) });
  }
  const tests = files.filter((file) => isTest(file.file, file.text) && testsIn(file).length > 0);
  // Where no declaration can be found, as in a table of cases, the files stand or fall together under the first's name.
  const subjects = tests.length > 0 ? tests : files.slice(0, 1);
  return { tests: subjects, support: files.filter((file) => !subjects.includes(file)) };
}
