/** A credential that no commit may hold. `name` is safe to show. */
export interface Secret {
  name: string;
  value: string;
}

/** Anything shorter turns up in ordinary code. */
const SHORTEST = 8;

const CREDENTIAL_NAME =
  /(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|APIKEY|(^|_)(KEY|PASS|PWD|PAT|AUTH))S?(_(\d+|B(ASE)?64|BASE|PROD|TEST|DEV))?$/;

/** A name such as API_KEY_OPENAI may as well describe a credential as hold one, so its value must look generated. */
const QUALIFIED_NAME = /(^|_)(TOKEN|SECRET|PASSWORD|PASSWD|APIKEY|KEY)S?_(?!(.*_)?(ID|NAME|FILE|PATH|DIR|ARN)S?$)/;
const GENERATED = /^(?=.*\d)(?=.*[a-z])[\w+/=-]{16,}$/i;

/** Credentials that their makers have marked as such. */
const MARKED = {
  'an API key': /sk-(?=[\w-]{0,99}\d)[\w-]{16,}|AIza[\w-]{30,}|hf_\w{20,}/,
  'a Stripe key': /[sr]k_(?:live|test)_\w{16,}/,
  'a GitHub token': /(?:gh[pousr]|github_pat)_\w{20,}/,
  'a GitLab token': /glpat-[\w-]{16,}/,
  'a registry token': /npm_[A-Za-z\d]{20,}|pypi-AgE[\w-]{30,}/,
  'a Slack token': /xox[a-z]-[\w-]{10,}/,
  'an AWS access key': /A[KS]IA[A-Z\d]{16}\b/,
  'an AWS secret key': /(?<=(?:secret_access_key|SECRET_ACCESS_KEY)["']? ?[=:] ?["']?)[A-Za-z\d/+]{40}\b/,
};
const SHAPES = Object.entries(MARKED).map(([name, { source }]) => ({
  name,
  shape: new RegExp(`\\b(?:${source})`, 'g'),
}));
const WEB_TOKEN = /\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}/g;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----([\w\s+/=\\:,"'-]{100,8000}?)-----END/g;

/** Stands for a credential that has no name. */
export const REDACTED = '[credential]';

/** What development set-ups put where a password goes, references to other variables, and what is redacted already. */
const PLACEHOLDER = /^(password|postgres|changeme|undefined|disabled|required|\$\{?\w+\}?|\[.*\])$/i;

/** What manuals and tests put where a key goes. */
const MADE_UP = /example|dummy|fake|sample|placeholder|[_-]test[_-]|(.)\1{5}|12345678|abcdefgh/i;

/** What can hardly be anything but a real credential, though nobody has named it. Web tokens are too often fixtures. */
export function credentialsIn(text: string): Secret[] {
  const isReal = (value: string) => /[A-Z]/.test(value.slice(4)) && !MADE_UP.test(value);
  const marked = SHAPES.flatMap(({ name, shape }) =>
    (text.match(shape) ?? [])
      .filter((value) => /\d|^A[KS]IA/.test(value) && isReal(value))
      .map((value) => ({ name, value })),
  );
  // Keys of one kind all begin alike.
  const keys = [...text.matchAll(PRIVATE_KEY)].flatMap(
    ([, body = '']) => body.match(/[A-Za-z\d+/]{40,}/g)?.at(-1) ?? [],
  );
  return [...marked, ...keys.map((value) => ({ name: 'a private key', value }))];
}

/** The credentials in one variable or setting: all of it, by its name, or the parts that have a credential's shape. */
export function secretsIn(name: string, value: string): Secret[] {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/\W/g, '_')
    .toUpperCase();
  const isNamed = CREDENTIAL_NAME.test(words) || (QUALIFIED_NAME.test(words) && GENERATED.test(value.trim()));
  const isPrivateKey = /-----BEGIN [A-Z ]*PRIVATE KEY/.test(value);
  const lines = value
    .trim()
    .split(isPrivateKey ? /\r?\n|\\n/ : /\r?\n/)
    .map((line) => line.trim());
  const values = [
    ...(isPrivateKey ? lines.filter((line) => /^[\w+/=]{40,}$/.test(line)) : []),
    ...(isNamed && lines.length === 1 ? lines : []),
    ...[WEB_TOKEN, ...SHAPES.map(({ shape }) => shape)].flatMap((shape) => value.match(shape) ?? []),
    ...[...value.matchAll(/:\/\/[^\s/:@]*:([^\s/@]+)@/g)].map(([, password = '']) => password),
  ];
  return [...new Set(values)]
    .filter((it) => it.length >= SHORTEST && !PLACEHOLDER.test(it))
    .map((it) => ({ name, value: it }));
}

/** `name = value` or `name: value`, with or without quotes, as .env, JSON, YAML, TOML and .npmrc files have them. */
const SETTING = /(?<![\w.-])([\w.-]+)["']?[ \t]*[=:][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"'{[](?:(?!,")\S)*))/g;

export function secretsInFile(file: string, text: string): Secret[] {
  const settings = [...text.matchAll(SETTING)].flatMap(([, name = '', ...forms]) =>
    secretsIn(name, forms.find((form) => form !== undefined) ?? '').map(({ value }) => ({
      name: `${name} in ${file}`,
      value,
    })),
  );
  const loose = secretsIn('', text).filter(({ value }) => !settings.some((it) => it.value === value));
  return [...settings, ...loose.map(({ value }) => ({ name: `a key in ${file}`, value }))];
}
