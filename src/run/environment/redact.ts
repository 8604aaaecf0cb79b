// The one redaction of text that leaves the home: for Temporal, a forge, a hook or a commit.
import { idOf } from '../../config/task-naming.js';
import { REDACTED, type Secret, secretsIn } from '../../domain/secrets.js';
import { fullTitle, type Task } from '../../domain/task.js';
import { isPath } from './checkout-paths.js';
import { type Given, secretsOf } from './secrets.js';

type Redact = (text: string) => string;

/** Anything shorter turns up in ordinary prose. */
const SHORTEST = 8;

const PLAINLY_PUBLIC = [
  /^(LANG|LANGUAGE|LC_(ALL|CTYPE|COLLATE|MESSAGES|MONETARY|NUMERIC|TIME|TERMINAL)|TZ)$/,
  /^(TERM|TERM_PROGRAM(_VERSION)?|COLORTERM|EDITOR|VISUAL|PAGER|PATH|XDG_(SESSION_\w+|CURRENT_DESKTOP))$/,
  /^(USER|USERNAME|LOGNAME|SUDO_USER|HOST|HOSTNAME|GAFFER_HOST|GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL))$/,
  /^((NODE|RAILS|RACK)_ENV|GITHUB_(SHA|REF|\w+_REF|REF_NAME|REPOSITORY(_OWNER)?|ACTOR|JOB|WORKFLOW|EVENT_NAME))$/,
  /^(GH_(REPO|HOST)|GITHUB_(API|SERVER)_URL|GIT(EA|LAB)_URL)$/,
  /^npm_(?!.*(auth|token|pass|secret|key|otp))/,
];

/** For prose. Any variable may be a secret, whatever its name, so all their values go, besides the credentials. */
export const redactor = (env: Given['env'], spec?: Given['spec']): Redact =>
  masking(() => [
    ...Object.entries(env).flatMap(([name, value]) => formsOf(name, value).map((form) => ({ name, value: form }))),
    ...secretsOf({ env, spec }),
  ]);

/** For text that must stay as it is but for credentials, such as a commit's message. */
export const credentialRedactor = (given: Given): Redact => masking(() => secretsOf(given));

/** A task whose title may go wherever the run is shown. */
export function withShownTitle(task: Task, { env, spec }: Given): Task {
  const title = redactor(env, spec)(task.title);
  return title === task.title ? task : { ...task, title, titleAsGiven: fullTitle(task) };
}

/** An id that was made of a task's first words names its branch and its workflow, so it drops them if one is secret. */
export function withShownId(task: Task, given: Given): Task {
  const isTelling = task.id === idOf(task.prompt) && credentialRedactor(given)(fullTitle(task)) !== fullTitle(task);
  return isTelling ? { ...task, id: task.id.replace(/.*-/, 'task-') } : task;
}

/** Replaces known values with `[$NAME]`, and whatever else has a credential's shape with `[credential]`. */
function masking(find: () => Secret[]): Redact {
  let known: Secret[] | undefined;
  return (text) => {
    known ??= find().map(({ name, value }) => ({ name: name.includes(' ') ? `[${name}]` : `[$${name}]`, value }));
    const shapes = secretsIn('', text).map(({ value }) => ({ name: REDACTED, value }));
    const hits = [...known, ...shapes]
      .flatMap(({ name, value }) => placesOf(value, text).map((start) => ({ name, start, end: start + value.length })))
      .sort((a, b) => a.start - b.start || b.end - a.end);
    let redacted = '';
    let done = 0;
    for (const { name, start, end } of hits) {
      if (end <= done) continue;
      redacted += text.slice(done, start) + name;
      done = end;
    }
    return redacted + text.slice(done);
  };
}

/** The forms in which a value gets printed: whole, escaped, a line at a time, or just a URL's password. */
function formsOf(name: string, value: string): string[] {
  const password = /:\/\/[^\s/:@]*:([^\s/@]+)@/.exec(value)?.[1];
  if (!password && (PLAINLY_PUBLIC.some((pattern) => pattern.test(name)) || isPath(value))) return [];
  const forms = [value, JSON.stringify(value).slice(1, -1), ...value.split('\n'), password ?? ''];
  return [...new Set(forms.map((form) => form.trim()))].filter((form) => form.length >= SHORTEST);
}

function placesOf(form: string, text: string): number[] {
  const places = [];
  for (let at = text.indexOf(form); at !== -1; at = text.indexOf(form, at + form.length)) places.push(at);
  return places;
}
