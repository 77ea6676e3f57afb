import type { FinishedRun } from '@org/registry';
import { expect, test } from 'vitest';
import { skillUse } from './use.ts';

const PATH = '.agents/skills/release/SKILL.md';

function read(backend: string, name: string, content: string, tracking = true) {
  const steps = [
    { kind: 'tool_call', name, content },
    { kind: 'tool_result', content: 'cat .agents/skills/other/SKILL.md' },
  ];
  return skillUse({ backend, steps, skills: [], setting: () => tracking } as FinishedRun);
}

test.each([
  ['claude', 'Skill', '{"skill":"release","args":"now"}', 'confirmed'],
  ['claude', 'Skill', 'release', 'confirmed'],
  ['opencode', 'skill', '{"name":"release"}', 'confirmed'],
  ['gemini', 'activate_skill', '{"name":"release"}', 'confirmed'],
  ['codex', 'command_execution', `/bin/bash -lc "sed -n '1,200p' ${PATH}"`, 'inferred'],
  ['codex', 'command_execution', `bash -lc 'pwd && cat /h/.codex/skills/.system/release/SKILL.md'`, 'inferred'],
  ['codex', 'command_execution', `bash -lc 'cat README.md; git add ${PATH}'`, undefined],
  ['codex', 'command_execution', `bash -lc 'cat > ${PATH}'`, undefined],
  ['codex', 'command_execution', `bash -lc 'sed -i s/a/b/ ${PATH}'`, undefined],
  ['codex', 'file_change', `[{"path":"${PATH}"}]`, undefined],
  ['claude', 'Bash', `cat ${PATH}`, undefined],
])('OBS-5 %s calling %s with %s gives the evidence %s', (backend, tool, content, evidence) => {
  const { fields = {}, events } = read(backend, tool, content);
  expect([fields['skills_evidence'], fields['skills_incidental'], events]).toEqual(
    evidence ? [{ release: evidence }, [], [{ event: 'skill_triggered', skill: 'release' }]] : [{}, ['release'], []],
  );
});

test("an agent's words are not taken for a skill's name", () => {
  expect(read('claude', 'Skill', '{"skill":"any old text"}').events).toEqual([]);
});

test('nothing is recorded unless tracking is on', () => {
  expect(read('claude', 'Skill', 'release', false)).toEqual({});
});
