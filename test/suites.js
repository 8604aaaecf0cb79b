// The suites, and the tools that each installs. A test file belongs to the first suite that names it.
const SANDBOX = ['bwrap', 'socat', 'ip', 'curl', 'openssl'];
const COMPILERS = ['go', 'pytest', 'java', 'javac', 'mvn', 'cargo', 'rustc', 'rustdoc'];

export const SUITES = {
  /** These import src/, and need no build and no server. */
  unit: { files: ['**/*.unit'], tools: [] },
  /** A run from its start to its landing, with real git and a real Temporal. */
  engine: {
    files: [
      '{process,custody,client,workflows}/*',
      'run/{coding,checks,faithful-checks,judge,preflight,private-repository,secrets}',
      'run/agent/*',
      'run/delivery/{landing,merge}',
      'cli/{commands,said,usage}',
      'upkeep/{reconcile,retry}',
      '{board/board,upgrade/recorded,work/vouching}',
    ],
    tools: [],
  },
  browser: { files: ['{web,operators}/*', 'exam/rivals', 'run/install'], tools: ['chromium', 'agents', ...SANDBOX] },
  agents: {
    files: [
      'agents/*',
      'sandbox/{agents,lan,walls}',
      'morning/{interfaces,conversation}',
      'plans/skill',
      'upkeep/doctor',
    ],
    tools: ['agents', ...SANDBOX],
  },
  toolchains: {
    files: [
      'sandbox/{projects,toolchains,crossing}',
      '{syntax,proof}/*',
      'run/{repositories,environment/other-code}',
      '{git/remote,exam/hidden}',
    ],
    tools: [...COMPILERS, 'managers', 'chromium', 'git-lfs', 'git-crypt', 'ssh-keygen', 'recent-git', ...SANDBOX],
  },
  sandbox: {
    files: ['{sandbox,exam}/*', 'service/{seclusion,surroundings}', 'run/defaults', 'upkeep/storage'],
    tools: SANDBOX,
  },
  forge: { files: ['forge/**/*', 'run/delivery/pull-request'], tools: ['gitea', 'openssl', 'git-lfs'] },
  fleet: { files: ['fleet/**/*', 'run/delivery/mirror'], tools: SANDBOX },
  chaos: { files: ['chaos/*', 'work/model'], tools: SANDBOX },
  /** The engine's longer stories: nights, mornings, Resets and upgrades. */
  scenarios: { files: ['**/*'], tools: [] },
};
