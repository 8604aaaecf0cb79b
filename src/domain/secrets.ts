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

const CREDENTIAL_SHAPE =
  /\b(sk-[\w-]{16,}|[sr]k_(live|test)_\w{16,}|(gh[pousr]|github_pat|npm|hf)_\w{20,}|glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})/g;

/** What development set-ups put where a password goes, and references to other variables. */
const PLACEHOLDER = /^(password|postgres|changeme|undefined|disabled|required|\$\{?\w+\}?)$/i;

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
    ...(value.match(CREDENTIAL_SHAPE) ?? []),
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
