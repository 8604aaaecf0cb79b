// CI cannot be run here, so an edit of it is read instead.
import { parseDocument } from 'yaml';
import { clip } from '../text.js';
import { commandsIn, judges } from './commands.js';
import type { Edit } from './crossing.js';
import type { Loss } from './losses.js';

const CI_FILE = /^\.(?:github|gitea|forgejo)\/workflows\/[^/]+\.ya?ml$|^\.gitlab-ci\.yml$|^\.circleci\/config\.yml$/;
const HUSHED = /\|\|\s*(?:true|:|exit 0|echo)\b|\|\|\s*:|;\s*(?:true|exit 0)\s*$|--exit-zero/;

type Table = Record<string, unknown>;

interface Step {
  label: string;
  /** It is still there while another has any of these. */
  keys: string[];
}

const isTable = (value: unknown): value is Table => typeof value === 'object' && value !== null;
const isSet = (value: unknown): boolean => value !== undefined && value !== false;

const isDisarmed = (table: Table): boolean =>
  isSet(table['continue-on-error']) ||
  isSet(table.allow_failure) ||
  /^(?:\$\{\{\s*)?false\b|&&\s*false\b/.test(String(table.if)) ||
  /^(?:manual|never)$/.test(String(table.when));

/** The steps whose failure would fail the job. */
function armedIn(value: unknown): Step[] {
  if (!isTable(value) || isDisarmed(value)) return [];
  const { run, script, command, uses, name } = value;
  const lines = [run, script, command].flat().filter((it) => typeof it === 'string');
  const action = typeof uses === 'string' ? uses.split('@', 1) : [];
  const text = [...lines, ...action].join('\n').trim();
  if (!text) return Object.values(value).flatMap(armedIn);
  const label = clip(String(name ?? text.split('\n', 1)), 80);
  const heeded = text.replaceAll('\\\n', ' ').split('\n');
  const checks = heeded.flatMap((line) => (HUSHED.test(line) ? [] : commandsIn(line).filter(judges)));
  // Its flags and its name may change, and it may move to another step.
  const essence = (one: string) => one.split(/\s+-/, 1).join().split(/\s+/).slice(0, 3).join(' ');
  if (checks.length > 0) return checks.map((one) => ({ label: clip(one, 80), keys: [essence(one)] }));
  return heeded.every((line) => HUSHED.test(line)) ? [] : [{ label, keys: [label, essence(text)] }];
}

function stepsIn(text: string): Step[] {
  const document = parseDocument(text, { merge: true, logLevel: 'silent' });
  try {
    const workflow: unknown = document.errors.length === 0 && JSON.parse(JSON.stringify(document.toJS()));
    const triggers = isTable(workflow) && workflow.on !== undefined ? JSON.stringify(workflow.on) : 'push';
    // One that runs only by hand, or by the clock, judges no change.
    return /push|pull_request|merge_group|workflow_call/.test(triggers) ? armedIn(workflow) : [];
  } catch {
    // Its aliases lead nowhere, or in a circle.
    return [];
  }
}

/** The steps of CI that the edits remove, or keep from failing. One that moves to another file is neither. */
export function disarmedSteps(edits: Edit[]): Loss[] {
  const files = edits.filter(({ path }) => CI_FILE.test(path));
  const left = new Set(files.flatMap(({ after = '' }) => stepsIn(after).flatMap(({ keys }) => keys)));
  return files.flatMap(({ path, before = '' }) => {
    const lost = stepsIn(before).filter(({ keys }) => !keys.some((key) => left.has(key)));
    return [...new Set(lost.map(({ label }) => label))].map(
      (name): Loss => ({ name, how: 'out_of_ci', declaredIn: [path], files: [path] }),
    );
  });
}
