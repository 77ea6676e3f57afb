import type { Problem } from '@org/config';
import { AGENT_SPECS, programOf } from '@org/engine';
import { Registry, type Plugin } from '@org/registry';
import type { Environment } from './environment.ts';
import { loadPlugins } from './load-plugins.ts';
import { builtInPlugins } from './plugins.ts';
import { findTargets, type Target } from './targets.ts';

/** Finds everything that would stop the start, so that it can all be reported at once. */
export async function preflight({
  settings,
  problems: inFile,
}: Environment): Promise<{ plugins: Plugin[]; targets: Target[]; problems: Problem[] }> {
  const problems = [...inFile];
  const plugins = [...builtInPlugins, ...(await loadPlugins(settings, problems))];
  const registry = new Registry(plugins);
  problems.push(...registry.problems, ...settings.problems(registry.settings.values()));
  const targets = await findTargets(settings, problems);
  for (const declared of Object.values(AGENT_SPECS)) {
    const spec = settings.ifValid(declared);
    const program = spec && programOf({ registry, settings }, spec.text);
    if (!program || !('fix' in program)) continue;
    const isAboutSpec = !registry.backends.has(spec.backend);
    problems.push(isAboutSpec ? { ...program, what: `${declared.name}: ${program.what}` } : program);
  }
  return { plugins, targets, problems: [...new Map(problems.map((problem) => [problem.what, problem])).values()] };
}

export function describeProblems(problems: readonly Problem[]): string {
  return `orchestrator cannot start:\n${problems.map(({ what, fix }) => `- ${what} ${fix}\n`).join('')}`;
}
