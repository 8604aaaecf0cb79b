import { existsSync } from 'node:fs';
import { fullTitle, type Task } from '../../domain/task.js';

/** Anything shorter turns up in ordinary prose. */
const SHORTEST = 8;

const PLAINLY_PUBLIC = [
  /^(LANG|LANGUAGE|LC_(ALL|CTYPE|COLLATE|MESSAGES|MONETARY|NUMERIC|TIME|TERMINAL)|TZ)$/,
  /^(TERM|TERM_PROGRAM(_VERSION)?|COLORTERM|EDITOR|VISUAL|PAGER|PATH|XDG_(SESSION_\w+|CURRENT_DESKTOP))$/,
  /^(USER|USERNAME|LOGNAME|SUDO_USER|HOST|HOSTNAME|GAFFER_HOST|GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL))$/,
  /^((NODE|RAILS|RACK)_ENV|GITHUB_(SHA|REF|\w+_REF|REF_NAME|REPOSITORY(_OWNER)?|ACTOR|JOB|WORKFLOW|EVENT_NAME))$/,
  /^(GH_(REPO|HOST)|GITHUB_(API|SERVER)_URL)$/,
  /^npm_(?!.*(auth|token|pass|secret|key|otp))/,
];

/** Replaces the environment's values in prose with `[$NAME]`. Any variable may be a secret, whatever its name. */
export function redactor(env: Record<string, string>): (text: string) => string {
  const secrets = Object.entries(env).flatMap(([name, value]) =>
    secretsIn(name, value).map((form) => ({ name, form })),
  );

  return (text) => {
    const hits = secrets
      .flatMap(({ name, form }) => placesOf(form, text).map((start) => ({ name, start, end: start + form.length })))
      .sort((a, b) => a.start - b.start || b.end - a.end);
    let redacted = '';
    let done = 0;
    for (const { name, start, end } of hits) {
      if (end <= done) continue;
      redacted += `${text.slice(done, start)}[$${name}]`;
      done = end;
    }
    return redacted + text.slice(done);
  };
}

/** A task whose title may go wherever the run is shown. */
export function withShownTitle(task: Task, env: Record<string, string>): Task {
  const title = redactor(env)(task.title);
  return title === task.title ? task : { ...task, title, titleAsGiven: fullTitle(task) };
}

/** The forms in which a value gets printed: whole, escaped, a line at a time, or just a URL's password. */
function secretsIn(name: string, value: string): string[] {
  const password = /:\/\/[^\s/:@]*:([^\s/@]+)@/.exec(value)?.[1];
  if (!password && (PLAINLY_PUBLIC.some((pattern) => pattern.test(name)) || isPath(value))) return [];
  const forms = [value, JSON.stringify(value).slice(1, -1), ...value.split('\n'), password ?? ''];
  return [...new Set(forms.map((form) => form.trim()))].filter((form) => form.length >= SHORTEST);
}

/** A base64 key can start with a slash too, but not with a folder that exists. A command line may hold anything. */
export function isPath(value: string): boolean {
  const top = /^\/[^/:]+/.exec(value)?.[0];
  return top !== undefined && existsSync(/[\s=?]/.test(value) ? value : top);
}

function placesOf(form: string, text: string): number[] {
  const places = [];
  for (let at = text.indexOf(form); at !== -1; at = text.indexOf(form, at + form.length)) places.push(at);
  return places;
}
