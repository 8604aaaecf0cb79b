// What an agent needs to reach a provider of models. A test holds this against pi's own table.

export interface Needs {
  /** Names, any of which may end in "*". */
  variables: string[];
  hosts: string[];
}

const needs = (variables: string, ...hosts: string[]): Needs => ({ variables: variables.split(' '), hosts });

/** By the start of the names that pi and OpenCode give them, as in "moonshotai-cn". */
export const PROVIDERS = {
  anthropic: needs('ANTHROPIC_*', 'api.anthropic.com', 'claude.ai', 'platform.claude.com', 'console.anthropic.com'),
  openai: needs('OPENAI_*', 'api.openai.com', 'auth.openai.com', 'chatgpt.com'),
  'google-vertex': needs('GOOGLE_CLOUD_API_KEY GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_LOCATION'),
  google: needs(
    'GEMINI_* GOOGLE_API_KEY GOOGLE_GENERATIVE_AI_API_KEY GOOGLE_GEMINI_BASE_URL',
    ...['generativelanguage.googleapis.com', 'cloudcode-pa.googleapis.com', 'oauth2.googleapis.com'],
  ),
  'ant-ling': needs('ANT_LING_API_KEY', 'api.ant-ling.com'),
  azure: needs('AZURE_OPENAI_* AZURE_API_KEY AZURE_RESOURCE_NAME', '*.openai.azure.com'),
  baseten: needs('BASETEN_API_KEY', 'inference.baseten.co'),
  cerebras: needs('CEREBRAS_API_KEY', 'api.cerebras.ai'),
  cloudflare: needs('CLOUDFLARE_API_KEY CLOUDFLARE_ACCOUNT_ID CLOUDFLARE_GATEWAY_ID', '*.cloudflare.com'),
  deepseek: needs('DEEPSEEK_API_KEY', 'api.deepseek.com'),
  fireworks: needs('FIREWORKS_API_KEY', 'api.fireworks.ai'),
  'github-copilot': needs('COPILOT_GITHUB_TOKEN', '*.githubcopilot.com', 'api.github.com'),
  groq: needs('GROQ_API_KEY', 'api.groq.com'),
  huggingface: needs('HF_TOKEN', 'router.huggingface.co'),
  kimi: needs('KIMI_API_KEY', 'api.kimi.com'),
  meta: needs('META_API_KEY', 'api.meta.ai'),
  minimax: needs('MINIMAX_*', 'api.minimax.io', 'api.minimaxi.com'),
  mistral: needs('MISTRAL_API_KEY', 'api.mistral.ai'),
  moonshotai: needs('MOONSHOT_API_KEY', 'api.moonshot.ai', 'api.moonshot.cn'),
  nvidia: needs('NVIDIA_API_KEY', 'integrate.api.nvidia.com'),
  opencode: needs('OPENCODE_API_KEY', 'opencode.ai'),
  openrouter: needs('OPENROUTER_API_KEY', 'openrouter.ai'),
  qwen: needs('QWEN_TOKEN_PLAN_*', 'token-plan.maas.qwencloudapi.com', 'token-plan.maas.qianwenaiapi.com'),
  radius: needs('RADIUS_API_KEY', 'radius.pi.dev'),
  together: needs('TOGETHER_API_KEY', 'api.together.ai', 'api.together.xyz'),
  vercel: needs('AI_GATEWAY_API_KEY', 'ai-gateway.vercel.sh'),
  xai: needs('XAI_API_KEY', 'api.x.ai'),
  xiaomi: needs('XIAOMI_*', '*.xiaomimimo.com'),
  zai: needs('ZAI_* ZHIPU_API_KEY', 'api.z.ai', 'open.bigmodel.cn'),
};

export const together = (...all: Partial<Needs>[]): Needs => ({
  variables: all.flatMap(({ variables = [] }) => variables),
  hosts: all.flatMap(({ hosts = [] }) => hosts),
});

/** These open more than models, so an agent gets them only when its model is that provider's. */
const BROAD = ['cloudflare', 'github-copilot', 'huggingface'];

/** For agents that know many providers: the one in "provider/model", or else the usual ones. */
export function providersOf(model = ''): Needs {
  const name = /^([\w-]+)\//.exec(model)?.[1]?.toLowerCase();
  const known = Object.entries(PROVIDERS);
  if (!name) return together(...known.flatMap(([start, needed]) => (BROAD.includes(start) ? [] : needed)));
  return known.find(([start]) => name.startsWith(start))?.[1] ?? needs(`${name.split('-')[0]?.toUpperCase()}_API_KEY`);
}
