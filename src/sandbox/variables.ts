// Which of the submitter's variables are let into a sandbox without being asked for.

/** Where certificates, toolchains and libraries lie. Those places are readable inside. */
const PLACES = [
  /^(SSL_CERT_(FILE|DIR)|NIX_SSL_CERT_FILE|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE|PIP_CERT)$/,
  /^(GIT_SSL_CAINFO|CARGO_HTTP_CAINFO|DENO_CERT|LOCALE_ARCHIVE|PIP_FIND_LINKS|npm_config_(cafile|nodedir))$/,
  /^((PYENV|RBENV|NODENV|GOENV|DOTNET)_ROOT|(RUSTUP|VOLTA|JAVA|MAVEN|ANDROID)_HOME|GOROOT)$/,
  /^((NVM|FNM|SDKMAN|ASDF|ASDF_DATA|MISE_DATA)_DIR|VIRTUAL_ENV|CONDA_PREFIX|PLAYWRIGHT_BROWSERS_PATH)$/,
  /^((PYTHON|MYPY|NODE_|CLASS|LD_LIBRARY_|LIBRARY_|PKG_CONFIG_|C)PATH|RUBYLIB|PERL5LIB)$/,
];

/** Where packages come from. */
const REGISTRIES = [
  /^(npm_config_registry|YARN_(NPM_REGISTRY_SERVER|REGISTRY)|BUN_CONFIG_REGISTRY|COREPACK_NPM_REGISTRY)$/i,
  /^((PIP|UV)_(EXTRA_)?INDEX_URL|UV_(DEFAULT_)?INDEX|GOPROXY|CARGO_REGISTRIES_\w+_INDEX)$/,
];

const GO =
  /^(GO(FLAGS|(NO)?(PROXY|SUMDB)|PRIVATE|INSECURE|TOOLCHAIN|WORK|EXPERIMENT|DEBUG|OS|ARCH|111MODULE)|CGO_\w+)$/;

const SETTINGS = [
  ...REGISTRIES,
  GO,
  /^(PATH|SHELL|USER|LOGNAME|LANG|LANGUAGE|LC_[A-Z]+|TZ|TERM|COLORTERM|NO_COLOR|FORCE_COLOR|CI|DEBIAN_FRONTEND)$/,
  /^(GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL)|GIT_CONFIG_NOSYSTEM|SOURCE_DATE_EPOCH|CC|CXX|(C|CXX|CPP|LD)FLAGS)$/,
  /^(NODE_ENV|NODE_OPTIONS|COREPACK_(ENABLE_[A-Z_]+|INTEGRITY_KEYS))$/,
  /^npm_config_(offline|prefer_offline|audit|fund|loglevel|update_notifier)$/i,
  /^PYTHON(UNBUFFERED|DONTWRITEBYTECODE|UTF8|HASHSEED|WARNINGS)$/,
  /^(PIP_(NO_INDEX|TRUSTED_HOST|DEFAULT_TIMEOUT|DISABLE_PIP_VERSION_CHECK))$/,
  /^(UV_(OFFLINE|PYTHON|NATIVE_TLS)|(PYENV|RBENV|NODENV)_VERSION|CONDA_DEFAULT_ENV)$/,
  /^(RUST(FLAGS|_BACKTRACE|UP_TOOLCHAIN|UP_AUTO_INSTALL)|CARGO_(INCREMENTAL|NET_OFFLINE|TERM_COLOR|BUILD_JOBS))$/,
  /^(BUNDLE_GEMFILE|MISE_(ENV|OFFLINE|\w+_VERSION))$/,
];

/** As in https://user:token@example.com. */
export const holdsLogin = (text: string): boolean => /\/\/[^/\s]*@/.test(text);

export const namesPlaces = (name: string): boolean => PLACES.some((pattern) => pattern.test(name));

export const namesRegistry = (name: string): boolean => REGISTRIES.some((pattern) => pattern.test(name));

export const isGoSetting = (name: string): boolean => GO.test(name) || /^(CC|CXX)$/.test(name);

export const isHarmless = (name: string, value: string): boolean =>
  (namesPlaces(name) || SETTINGS.some((pattern) => pattern.test(name))) && !holdsLogin(value);

/** Whether a list of names, any of which may end in "*", has this one. */
export const isListed = (names: string[], name: string): boolean =>
  names.some((listed) => (listed.endsWith('*') ? name.startsWith(listed.slice(0, -1)) : name === listed));

/** These describe the user's session or have another value inside, so nothing is gained by letting them in. */
const OF_SESSION =
  /^(HOME|TMPDIR|TMP|TEMP|SHLVL|COLUMNS|LINES|EDITOR|VISUAL|PAGER|XDG_\w+|GAFFER_\w+|npm_\w+|\w+_proxy)$/i;

/** Whether a check goes without a variable that a grant would give it. */
export const isWithheld = (name: string, value: string, granted: string[]): boolean =>
  /^\w+$/.test(name) && value !== '' && !OF_SESSION.test(name) && !isHarmless(name, value) && !isListed(granted, name);

/** Whether a line of code, in any of the usual languages, reads the variable and does not just set it. */
export function readsVariable(line: string, name: string): boolean {
  if (!line.includes(name) || /(set|unset|put|del|stub)_?env|(set|remove)_var|\bdelete? /i.test(line)) return false;
  const forms = [
    `env\\.${name}\\b(?!\\s*=[^=])`,
    `([Ee]nv|ENV).*["']${name}["'](?!\\]?\\s*=[^=]|\\s*:)`,
    `["']${name}["'].* in .*env`,
    `\\{[^=]*\\b${name}\\b.*\\}\\s*=\\s*process\\.env`,
    `\\$(ENV)?\\{?${name}\\b`,
  ];
  return new RegExp(forms.join('|')).test(line);
}
