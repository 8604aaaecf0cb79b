// Points the installed agent programs at scripted models, in a home and an environment that they can all share.
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { packageFile } from '../../src/files/package.js';
import { Model } from './model.js';
import { behindProxy } from './remote.js';

const BIN = packageFile('.tools/agents/node_modules/.bin');

/** Over ACP, Gaffer can refuse only what an agent asks for. */
const ASK_FIRST = JSON.stringify({ permission: { bash: 'ask' }, experimental: { continue_loop_on_deny: true } });

/** What gaffer.toml says for each program. The last two speak ACP. */
export const PROGRAMS = {
  claude: { kind: 'claude', model: 'claude-sonnet-4-5', args: [] },
  codex: { kind: 'codex', model: 'scripted', args: [] },
  pi: { kind: 'pi', model: 'scripted/model', args: [] },
  opencode: { kind: 'opencode', model: 'scripted/model', args: [] },
  'opencode-acp': {
    kind: 'acp',
    command: `OPENCODE_CONFIG_CONTENT='${ASK_FIRST}' opencode acp`,
    model: 'scripted-acp/model',
    args: [],
  },
  gemini: { kind: 'acp', command: 'gemini --acp --skip-trust --model gemini-2.5-pro', args: [] },
};

/** Starts one model per program, under its name in PROGRAMS, and configures every program in the folder `home`. */
export async function scriptedPrograms(home, { remote = false } = {}) {
  if (!existsSync(BIN)) throw new Error('The agent programs are missing. Run: node scripts/install-test-tools.js');
  const models = Object.fromEntries(
    await Promise.all(Object.keys(PROGRAMS).map(async (name) => [name, await Model.start()])),
  );
  const proxy = remote && (await behindProxy(Object.values(models)));
  for (const [path, content] of Object.entries(configuration(models))) {
    await mkdir(dirname(join(home, path)), { recursive: true });
    await writeFile(join(home, path), typeof content === 'string' ? content : JSON.stringify(content));
  }
  await mkdir(join(home, 'tmp'), { recursive: true });

  const env = {
    ...proxy,
    HOME: home,
    // Codex will not set up its sandbox in a home that lies inside the temporary folder.
    TMPDIR: join(home, 'tmp'),
    // BIN also holds the Node 22 that pi needs.
    PATH: `${BIN}:/usr/local/bin:/usr/bin:/bin`,
    ANTHROPIC_BASE_URL: models.claude.url,
    ANTHROPIC_API_KEY: 'dummy',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    SCRIPTED_API_KEY: 'dummy',
    PI_OFFLINE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    // OpenCode installs a package for plugins whenever it starts in a new home.
    npm_config_offline: 'true',
    GOOGLE_GEMINI_BASE_URL: models.gemini.url,
    GEMINI_API_KEY: 'dummy',
    // Saves starting Node twice.
    GEMINI_CLI_NO_RELAUNCH: 'true',
  };
  return { env, models, stop: () => Promise.all(Object.values(models).map((model) => model.stop())) };
}

function configuration(models) {
  const cost = { input: 3, output: 15 };
  const opencodeProvider = ({ url }) => ({
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
    // Over ACP, OpenCode reports a cost only for a model whose limits it knows.
    models: { model: { cost, limit: { context: 200_000, output: 8000 } } },
  });
  return {
    '.codex/config.toml': `
      model_provider = "scripted"
      check_for_update_on_startup = false
      analytics.enabled = false
      features.plugins = false

      [model_providers.scripted]
      name = "Scripted"
      base_url = "${models.codex.url}/v1"
      env_key = "SCRIPTED_API_KEY"
      wire_api = "responses"`,
    '.pi/agent/settings.json': { retry: { baseDelayMs: 50 } },
    '.pi/agent/models.json': {
      providers: {
        scripted: {
          baseUrl: `${models.pi.url}/v1`,
          api: 'openai-completions',
          apiKey: 'dummy',
          models: [{ id: 'model', cost: { ...cost, cacheRead: 0, cacheWrite: 0 } }],
        },
      },
    },
    '.config/opencode/opencode.json': {
      enabled_providers: ['scripted', 'scripted-acp'],
      provider: {
        scripted: opencodeProvider(models.opencode),
        'scripted-acp': opencodeProvider(models['opencode-acp']),
      },
    },
    '.gemini/settings.json': {
      security: { auth: { selectedType: 'gemini-api-key' } },
      privacy: { usageStatisticsEnabled: false },
      general: { maxAttempts: 2, enableAutoUpdate: false, enableAutoUpdateNotification: false },
    },
  };
}
