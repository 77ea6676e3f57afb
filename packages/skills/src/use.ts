import { setting, type RunReader, type RunStep } from '@org/registry';

export const TRACK_SKILL_TRIGGERS = setting.flag(
  'TRACK_SKILL_TRIGGERS',
  'off',
  "Whether each run's record names the skills that it was offered and used.",
);

interface Sighting {
  readonly skill: string;
  readonly evidence: 'confirmed' | 'inferred' | 'incidental';
}

const MOST_NAMES = 100;
/** What claude, opencode and gemini call the tool that loads a skill. */
const SKILL_TOOL = /^(Skill|skill|activate_skill)$/;
// Names are held to one word, so that no text of an agent's gets into the event files by this road.
const NAMED_SKILL = /(?:^|"(?:skill|name)":"\/?)([\p{L}\p{N}][\p{L}\p{N}_.:-]{0,99})(?:"|$)/u;
const SKILL_PATH = /\bskills\/(?:\.system\/)?([\p{L}\p{N}][\p{L}\p{N}_.-]{0,99})\/SKILL\.md\b/gu;
/** A command that prints a file, perhaps as the first that a shell is given. `sed -i` edits it instead. */
const PRINTS =
  /^\s*(?:\S*sh\s+-\w*c\s+)?["'(]*(?:\S*\/)?(?:cat|head|tail|nl|less|more|bat|sed(?!.*\s(?:-\w*i|--in-place)))\s/;

/** Says which skills a run used, and how that is known. */
export const skillUse: RunReader = (run) => {
  if (!run.setting(TRACK_SKILL_TRIGGERS)) return {};
  const sightings = run.steps
    .filter(({ kind }) => kind === 'tool_call')
    .flatMap((call) => sightingsIn(call, run.backend));
  const uses = sightings.filter(({ evidence }) => evidence !== 'incidental');
  const triggered = namesOf(uses);
  const mentions = sightings.filter(({ skill }) => !triggered.includes(skill));
  return {
    fields: {
      skills_available: run.skills.map(({ name }) => name).toSorted(),
      skill_levels: Object.fromEntries(run.skills.flatMap(({ name, level }) => (level ? [[name, level]] : []))),
      skills_triggered: triggered,
      skills_triggered_count: uses.length,
      skills_evidence: Object.fromEntries(uses.map(({ skill, evidence }) => [skill, evidence])),
      skills_incidental: namesOf(mentions),
      skills_incidental_count: mentions.length,
    },
    events: triggered.map((skill) => ({ event: 'skill_triggered', skill })),
  };
};

function sightingsIn({ name = '', content }: RunStep, backend: string): Sighting[] {
  if (SKILL_TOOL.test(name)) {
    const skill = NAMED_SKILL.exec(content)?.[1];
    return skill === undefined ? [] : [{ skill, evidence: 'confirmed' }];
  }
  // Codex has no such tool: it uses a skill by reading the file.
  return content.split(/[;&|\n]/).flatMap((command) =>
    [...command.matchAll(SKILL_PATH)].map(({ 1: skill = '', index }): Sighting => {
      const isRead = backend === 'codex' && PRINTS.test(command) && !/>\s*\S*$/.test(command.slice(0, index));
      return { skill, evidence: isRead ? 'inferred' : 'incidental' };
    }),
  );
}

function namesOf(sightings: readonly Sighting[]): string[] {
  return [...new Set(sightings.map(({ skill }) => skill))].slice(0, MOST_NAMES);
}
