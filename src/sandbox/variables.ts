// Which of the submitter's variables are let into a sandbox without being asked for.

/** Where certificates, toolchains and libraries lie. Those places are readable inside. */
const PLACES = [
  /^(SSL_CERT_(FILE|DIR)|NIX_SSL_CERT_FILE|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE|PIP_CERT)$/,
  /^(GIT_SSL_CAINFO|CARGO_HTTP_CAINFO|DENO_CERT|LOCALE_ARCHIVE|PIP_FIND_LINKS|npm_config_(cafile|nodedir))$/,
  /^((PYENV|RBENV|NODENV|GOENV|DOTNET)_ROOT|(RUSTUP|VOLTA|JAVA|MAVEN|ANDROID)_HOME|GOROOT)$/,
  /^((NVM|FNM|SDKMAN|ASDF|ASDF_DATA|MISE_DATA)_DIR|VIRTUAL_ENV|CONDA_PREFIX|PLAYWRIGHT_BROWSERS_PATH)$/,
  /^((PYTHON|MYPY|NODE_|CLASS|LD_LIBRARY_|LIBRARY_|PKG_CONFIG_|C)PATH|RUBYLIB|PERL5LIB)$/,
];

const SETTINGS = [
  /^(PATH|SHELL|USER|LOGNAME|LANG|LANGUAGE|LC_[A-Z]+|TZ|TERM|COLORTERM|NO_COLOR|FORCE_COLOR|CI|DEBIAN_FRONTEND)$/,
  /^(GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL)|GIT_CONFIG_NOSYSTEM|SOURCE_DATE_EPOCH|CC|CXX|(C|CXX|CPP|LD)FLAGS)$/,
  /^(NODE_ENV|NODE_OPTIONS|COREPACK_(ENABLE_[A-Z_]+|NPM_REGISTRY|INTEGRITY_KEYS))$/,
  /^npm_config_(registry|offline|prefer_offline|audit|fund|loglevel|update_notifier)$/i,
  /^PYTHON(UNBUFFERED|DONTWRITEBYTECODE|UTF8|HASHSEED|WARNINGS)$/,
  /^(PIP_((EXTRA_)?INDEX_URL|NO_INDEX|TRUSTED_HOST|DEFAULT_TIMEOUT|DISABLE_PIP_VERSION_CHECK))$/,
  /^(UV_(INDEX_URL|DEFAULT_INDEX|OFFLINE|PYTHON)|(PYENV|RBENV|NODENV)_VERSION|CONDA_DEFAULT_ENV)$/,
  /^(RUST(FLAGS|_BACKTRACE|UP_TOOLCHAIN|UP_AUTO_INSTALL)|CARGO_(INCREMENTAL|NET_OFFLINE|TERM_COLOR|BUILD_JOBS))$/,
  /^(GO(FLAGS|PROXY|SUMDB|PRIVATE|TOOLCHAIN|WORK)|CGO_ENABLED|BUNDLE_GEMFILE)$/,
];

/** As in https://user:token@example.com. */
export const holdsLogin = (text: string): boolean => /\/\/[^/\s]*@/.test(text);

export const namesPlaces = (name: string): boolean => PLACES.some((pattern) => pattern.test(name));

export const isHarmless = (name: string, value: string): boolean =>
  (namesPlaces(name) || SETTINGS.some((pattern) => pattern.test(name))) && !holdsLogin(value);

/** Whether a list of names, any of which may end in "*", has this one. */
export const isListed = (names: string[], name: string): boolean =>
  names.some((listed) => (listed.endsWith('*') ? name.startsWith(listed.slice(0, -1)) : name === listed));
