import { misspelt, type Problem, type Settings } from '@org/config';
import { AGENT_SPECS, programOf } from '@org/engine';
import { Registry, type Plugin } from '@org/registry';
import type { Environment } from './environment.ts';
import { loadPlugins } from './authors/load-plugins.ts';
import { dashboardProblems } from './dashboard/settings.ts';
import { settingsFor } from './repo-settings.ts';
import { sandboxProblems } from './sandbox.ts';
import { findTargets, type Target } from './targets.ts';

export type ConfiguredTarget = Target & { readonly settings: Settings; readonly path?: string };

export interface Preflight {
  readonly plugins: readonly Plugin[];
  readonly targets: readonly ConfiguredTarget[];
  readonly warnings: readonly string[];
  readonly problems: readonly Problem[];
}

/** Finds everything that would stop the start, so that it can all be reported at once. */
export async function preflight(
  environment: Environment,
  warn: (message: string) => void = () => {},
): Promise<Preflight> {
  const problems = [...environment.problems];
  const plugins = await loadPlugins(environment, problems, warn);
  const registry = new Registry(plugins);
  const found = await findTargets(environment.settings, problems);
  const targets = found.map((target) => ({ ...target, ...settingsFor(target.slug, environment) }));

  // The host's own values count only where they are used: every repository's file may replace them.
  const ofHost = problemsOf(registry, environment.settings);
  const ofTargets = targets.flatMap(({ settings, path, problems: inFile }) => [
    ...inFile,
    ...problemsOf(registry, settings).map((problem) =>
      ofHost.some(({ what }) => what === problem.what) ? problem : { ...problem, what: `${path}: ${problem.what}` },
    ),
  ]);
  problems.push(...registry.problems, ...(targets.length > 0 ? ofTargets : ofHost));
  const known = [...registry.settings.keys()];
  problems.push(...[environment, ...targets].flatMap(({ path = '', names }) => misspelt(path, names, known)));
  problems.push(...sandboxProblems(environment.settings, targets), ...dashboardProblems(environment.settings));
  return {
    plugins,
    targets,
    warnings: [...environment.warnings, ...targets.flatMap(({ warnings }) => warnings)],
    problems: [...new Map(problems.map((problem) => [problem.what, problem])).values()],
  };
}

function problemsOf(registry: Registry, settings: Settings): Problem[] {
  const ofAgents = Object.values(AGENT_SPECS).flatMap((declared) => {
    const spec = settings.ifValid(declared);
    const program = spec && programOf({ registry, settings }, spec.text);
    if (!program || !('fix' in program)) return [];
    return registry.backends.has(spec.backend) ? program : { ...program, what: `${declared.name}: ${program.what}` };
  });
  return [...settings.problems(registry.settings.values()), ...ofAgents];
}
