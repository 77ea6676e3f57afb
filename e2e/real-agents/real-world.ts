import { mkdirSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { fileURLToPath } from 'node:url';
import { World, type WorldOptions } from '@org/testing';
import { BINARIES } from './binaries.ts';
import { ModelServer } from './model-server.ts';

const cli = fileURLToPath(new URL('../../dist/orchestrator.js', import.meta.url));

/** Runs a scenario in a world whose agents are the real CLIs, and whose script plays the model. */
export async function withRealAgents<T>(
  options: Omit<WorldOptions, 'cli'>,
  scenario: (world: World, model: ModelServer) => Promise<T>,
): Promise<T> {
  if (Object.keys(networkInterfaces()).join() !== 'lo') {
    throw new Error('The real CLIs may have no network but loopback. Start this scenario with `runIsolated`.');
  }
  const world = await World.create({ cli, ...options });
  const model = new ModelServer(world.agents);
  try {
    pointAgentsAt(await model.start(), world);
    return await scenario(world, model);
  } finally {
    model.close();
    await world.close();
  }
}

function pointAgentsAt(url: string, world: World): void {
  Object.assign(world.settings, BINARIES, {
    AGENT_SANDBOX: 'on',
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: 'dummy-anthropic-key',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '0',
    OPENAI_API_KEY: 'dummy-openai-key',
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: 'dummy-gemini-key',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_PROVIDER_KEY: 'dummy-opencode-key',
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: '{env:OPENCODE_PROVIDER_KEY}' } } },
    }),
  });
  // Each run would lose seconds to the built-in provider, which tries WebSockets first, and to sending analytics.
  const config = `model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[analytics]
enabled = false
`;
  // claude rewrites this file at every start, and has to get by with a read-only one.
  writeFileSync(world.path('home/.claude.json'), '{}');
  mkdirSync(world.path('home/.codex'));
  writeFileSync(world.path('home/.codex/config.toml'), config);

  const gemini = { security: { auth: { selectedType: 'gemini-api-key' } }, privacy: { usageStatisticsEnabled: false } };
  mkdirSync(world.path('home/.gemini'));
  writeFileSync(world.path('home/.gemini/settings.json'), JSON.stringify(gemini));
}
