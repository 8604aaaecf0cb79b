// Makes assertions wrong, to see that the suite can still fail with the change's code in it.
import { isCaseOf, isNamed } from '../../domain/proof/declarations.js';
import { likelyTests, relatedTests } from '../../domain/proof/focus.js';
import type { Loss } from '../../domain/proof/losses.js';
import { failsInTests, passes, suiteOf } from '../../domain/proof/roster.js';
import { type Canary, canariesIn } from '../../syntax/canaries.js';
import type { ChangedFile } from '../../syntax/changed-code.js';
import { type Parsed, parse } from '../../syntax/parse.js';
import { spliced } from '../../syntax/splice.js';
import { baselineOf } from '../checks/baseline.js';
import type { Route } from '../steps.js';
import type { Tree } from './change.js';
import { allBut, doctored, writtenTests } from './code.js';
import { probingChecks } from './reach.js';
import { seen, type Trials } from './trials.js';

const MOST_FILES = 5;

interface Placed extends Canary {
  file: Parsed;
}

export interface Sung {
  /** Whether wrong assertions were seen to fail. */
  hasCanary: boolean;
  /** The base's tests in which a wrong assertion fails on the base, and passes on the change. */
  disarmed: Loss[];
}

export async function tryCanaries(trials: Trials, files: ChangedFile[], route: Route): Promise<Sung> {
  const { run, change } = trials;
  const checks = probingChecks(trials).filter(({ name }) => route.checks.includes(name));
  const tryOut = async (name: string, canaries: Placed[], on: Tree['on'], isNarrow: boolean) => {
    const hosts = [...new Set(canaries.map(({ file }) => file))];
    const splicesIn = (host: Parsed) => canaries.filter(({ file }) => file === host).map(({ splice }) => splice);
    const texts = new Map(hosts.map((host) => [host.path, spliced(host, splicesIn(host))]));
    const without = isNarrow ? await allBut(run, change, [...texts.keys()]) : [];
    const tree = { ...doctored(change, texts, on), without };
    return seen(run, await trials.try({ name, tree, checks, doctored: on === 'base' ? 'set_up' : route.doctored }));
  };

  const all = await canariesFor(trials, files);
  if (all.length === 0) return { hasCanary: false, disarmed: [] };
  const first = await tryOut('canary', all, 'change', route.without !== undefined);
  const { failing } = suiteOf(first);
  const unheard = all.filter(({ test, file }) => !failing.some((name) => isOf(file.path, test, name)));
  if (unheard.length === 0) return { hasCanary: true, disarmed: [] };

  // A runner may name no test, or stop at the first failure. Only a run of these alone shows that they pass.
  const isSettled = first.every(passes) || (unheard.length === all.length && route.without === undefined);
  const second = isSettled ? first : await tryOut('canary-unheard', unheard, 'change', false);
  if (!second.every(passes)) return { hasCanary: second.some(failsInTests), disarmed: [] };

  const old = await onBase(trials, unheard);
  const wasGreen = checks.every(({ name }) => baselineOf(run, name)?.result !== 'failed');
  const onItsBase = old.length > 0 && wasGreen ? await tryOut('canary-base', old, 'base', false) : [];
  const own = onItsBase.filter(({ name }) => baselineOf(run, name));
  if (!own.some(failsInTests))
    return { hasCanary: unheard.length < all.length && old.length === unheard.length, disarmed: [] };
  const blamed = files.map(({ path }) => path);
  const names = new Set(old.map(({ test, file }) => test || file.path));
  return {
    hasCanary: true,
    disarmed: [...names].map((name) => ({ name, how: 'disarmed', declaredIn: [], files: blamed })),
  };
}

function isOf(file: string, title: string, name: string): boolean {
  const test = { file, title, body: '', skipped: false };
  return title ? isNamed(test, name) || isCaseOf(test, name) : name === file;
}

/** In the change's own tests, and in some of the base's that seem to load the changed code. */
async function canariesFor({ change }: Trials, files: ChangedFile[]): Promise<Placed[]> {
  const untouched = await change.untouchedTexts();
  const paths = files.map(({ path }) => path);
  const touched = writtenTests(change);
  const [related, canaries]: [string[], Placed[]] = [relatedTests(paths, untouched), []];
  const add = async (path: string) => {
    const edit = change.edits.find((it) => it.path === path);
    const file = await parse(path, (edit ? edit.after : untouched.get(path)) ?? '');
    const isTestFile = !path.endsWith('.rs') && !paths.includes(path);
    if (file) canaries.push(...canariesIn(file, isTestFile).map((canary) => ({ ...canary, file })));
  };
  for (const path of [...touched.slice(0, MOST_FILES), ...related]) await add(path);
  for (const path of likelyTests(untouched, MOST_FILES)) if (canaries.length === 0) await add(path);
  const sure = canaries.filter(({ isSure }) => isSure);
  return sure.length > 0 ? sure : canaries;
}

/** The same canaries in the base's versions of their files, where those have the same tests and assertions. */
async function onBase({ change }: Trials, canaries: Placed[]): Promise<Placed[]> {
  const found: Placed[] = [];
  for (const host of new Set(canaries.map(({ file }) => file))) {
    const edit = change.edits.find(({ path }) => path === host.path);
    const file = edit ? await parse(host.path, edit.before ?? '') : host;
    if (!file) continue;
    const isSame = (old: Canary) =>
      canaries.some((it) => it.file === host && it.test === old.test && it.text === old.text);
    found.push(...canariesIn(file, true).flatMap((canary) => (isSame(canary) ? { ...canary, file } : [])));
  }
  return found;
}
