import { writeFileSync } from 'node:fs';
import { withRealAgents } from './real-world.ts';

const settings = { DECOMPOSE_AGENT: 'opencode' };

const reports = await withRealAgents({ settings }, async (world) => {
  const doctor = async (changes = {}) => (await world.start(['doctor'], changes).exited).stdout;
  const without = await doctor({ ANTHROPIC_API_KEY: undefined, OPENAI_API_KEY: undefined });
  writeFileSync(world.path('home/.codex/auth.json'), JSON.stringify({ OPENAI_API_KEY: 'dummy-openai-key' }));
  return { without, withLogins: await doctor({ DECOMPOSE_AGENT: 'gemini' }) };
});
process.stdout.write(JSON.stringify(reports));
