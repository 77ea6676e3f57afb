import { mkdirSync, writeFileSync } from 'node:fs';
import type { Script, Variables } from '@org/testing';
import { withRealAgents } from './real-world.ts';

type Fields = Readonly<Record<string, unknown>>;

export interface Observed {
  readonly trajectories: readonly Fields[];
  readonly exits: readonly Fields[];
  /** The skills whose files codex named to the model. */
  readonly toldOf: readonly string[];
}

const definition = (name: string): string => `---\nname: ${name}\ndescription: How to do ${name}.\n---\nDo it well.\n`;

const files = {
  '.agents/skills/release/SKILL.md': definition('release'),
  '.codex/skills/older/SKILL.md': definition('older'),
  '.claude/skills/triage/SKILL.md': definition('triage'),
};
const script: Script = async ({ sh }) => void (await sh('true; cat .agents/skills/release/SKILL.md'));
const settings = {
  TRAJECTORY_LOG_PATH: 'on',
  TRACK_SKILL_TRIGGERS: 'on',
  ...(JSON.parse(process.argv[2] ?? '{}') as Variables),
};

const observed = await withRealAgents({ files, script, settings }, async (world, model): Promise<Observed> => {
  for (const [folder, name] of [
    ['.codex', 'mine'],
    ['.agents', 'shared'],
  ] as const) {
    mkdirSync(world.path(`home/${folder}/skills/${name}`), { recursive: true });
    writeFileSync(world.path(`home/${folder}/skills/${name}/SKILL.md`), definition(name));
  }
  world.file();
  await world.settle();
  const opening = model.received.find((body) => body.includes('How to do release')) ?? '';
  return {
    trajectories: world.events('trajectories.jsonl'),
    exits: world.events('analytics.jsonl').filter(({ event }) => event === 'agent_exit'),
    toldOf: [...opening.matchAll(/\(file: [^)]*?([\w-]+)\/SKILL\.md\)/g)].map(([, name = '']) => name).toSorted(),
  };
});

process.stdout.write(JSON.stringify(observed));
