import { coderPrompt, resumePrompt } from '../../agents/prompts/roles.js';
import { nameOf } from '../../domain/base.js';
import { final, type Halt } from '../../domain/objection.js';
import { ending } from '../../domain/outcome.js';
import type { Attempt } from '../../domain/recovery.js';
import { readPlainFile } from '../../files/plain.js';
import { briefingFor } from '../agent/briefing.js';
import { keepOriginal } from '../agent/originals.js';
import { attemptsAt, takeTurn } from '../agent/turns.js';
import { besideBaseline } from '../checks/beside.js';
import { clearAfter } from '../checks/check-worktree.js';
import { stageForCheck } from '../checks/supply.js';
import { submitGovernance } from '../governance.js';
import { MustWait, type OpenRun } from '../open-run.js';
import { orEarlierCommit } from '../proof/extra-round.js';
import { candidateOf, finishRound, keepCandidate, objectionTo } from '../rounds.js';
import { saveRound } from '../saving.js';
import type { Candidate } from '../steps.js';
import { personsTurn } from '../takeover.js';
import { withSlot } from '../waiting.js';
import { assertWorkspaceExists, openWorkspace, questionFile, startOf } from '../workspace.js';
import { hintsFor } from './preflight.js';

const QUESTION_BYTES = 8000;

interface Coders {
  /** How many this host runs at once. */
  most: number;
  /** Called once the round's coder is proved gone, and before its work is saved. */
  onGone: () => void;
}

/** Has the coder take its turn, and commits what it leaves. */
export const code = (run: OpenRun, round: number, coders: Coders): Promise<Halt | undefined> =>
  orEarlierCommit(run, round, () => codeRound(run, round, coders));

async function codeRound(run: OpenRun, round: number, coders: Coders): Promise<Halt | undefined> {
  const candidate =
    run.spec.mode !== 'task'
      ? await keepCandidate(run, round, async () => run.spec.start)
      : await besideBaseline(
          run,
          async (it, mayStart) => candidateOf(it, round) ?? produce(it, round, coders, mayStart),
        );

  const question = readPlainFile(questionFile(run, 'coder'), QUESTION_BYTES).toString().trim();
  if (question) {
    keepOriginal(run, question);
    return final(ending('unresolved', 'needs_input', question));
  }
  if (candidate.paths.length === 0) {
    return final(ending('rejected', 'no_changes', `Nothing differs from ${nameOf(run.spec.base)}.`));
  }
  await submitGovernance(run, candidate.commit);
  return undefined;
}

async function produce(
  run: OpenRun,
  round: number,
  coders: Coders,
  mayStart: () => Promise<unknown>,
): Promise<Candidate> {
  if (round > 1) {
    const objection = objectionTo(run, round - 1);
    if (round > run.config.rounds || !objection) throw new Error(`Round ${round} is not due.`);
    finishRound(run, round - 1, objection);
  }
  run.enter('coding', round);
  await openWorkspace(run, round);
  await mayStart();
  const person = round === 1 && run.spec.retry?.takeover;
  const coding = person ? personsTurn(run, person) : inCoderSlot(run, round, coders.most);
  const [limited] = await Promise.all([coding, stageForCheck(run), round > 1 && clearAfter(run, round - 1)]);
  if (limited instanceof MustWait) throw limited;
  coders.onGone();
  assertWorkspaceExists(run);
  return run.guarded(() => saveRound(run, round));
}

function inCoderSlot(run: OpenRun, round: number, coders: number) {
  const wait = { reason: 'coder_slot', message: 'Waiting for another coder on this host to finish.' } as const;
  // Through a rate limit no process of this run is alive, so its place is given up.
  return withSlot(run, { pool: 'coders', size: coders, wait }, () =>
    coderTurn(run, round).catch((error) => (error instanceof MustWait ? error : Promise.reject(error))),
  );
}

const turnOf = (run: OpenRun, round: number) =>
  ({ role: 'coder', name: 'coder', round, commit: startOf(run, round) }) as const;

async function coderTurn(run: OpenRun, round: number) {
  const { config } = run;
  const feedback = objectionTo(run, round - 1)?.feedback;
  const earlier: Attempt[] = [];
  for (let past = 1; past < round; past++) earlier.push(...attemptsAt(run, turnOf(run, past)));
  return takeTurn(run, {
    ...turnOf(run, round),
    agents: [config.agent, ...config.fallbacks],
    cwd: run.worktree('coder').dir,
    earlier,
    prompt: ({ remembers, interrupted, late }) => {
      if (remembers && !interrupted && late.length > 0) return resumePrompt({ guidance: late });
      const briefing = briefingFor(run.folder, 'coder');
      if (remembers) return resumePrompt({ feedback, interrupted, guidance: briefing.guidance });
      const { checks, protect } = config;
      const question = questionFile(run, 'coder');
      return coderPrompt({
        briefing,
        checks,
        protect,
        hints: hintsFor(run),
        questionFile: question,
        sandboxed: config.sandbox !== undefined,
        feedback,
        interrupted,
      });
    },
  });
}
