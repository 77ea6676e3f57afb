import type { Survey } from '@org/registry';

const ROOTS = ['.agents/skills', '.claude/skills'];
const DEFINITION = /^\.(?:agents|claude)\/skills\/([^/]+)\/SKILL\.md$/;

/** Lists the skills that the base branch defines. */
export const catalog: Survey = async (base) => {
  const paths = new Map<string, string[]>();
  for (const path of await base.files(ROOTS)) {
    const name = DEFINITION.exec(path)?.[1];
    if (name !== undefined) paths.set(name, [...(paths.get(name) ?? []), path]);
  }
  const names = [...paths.keys()].toSorted();
  return [
    {
      event: 'repo_skill_catalog',
      base_branch: base.branch,
      remote_name: base.remote,
      skills_available: names,
      skill_paths: Object.fromEntries(paths),
      skill_levels: Object.fromEntries(names.map((name) => [name, 'project'])),
    },
  ];
};
