import { Registry } from '@org/registry';
import { loadEnvironment } from '../environment.ts';
import { builtInPlugins } from '../plugins.ts';
import { describeProblems } from '../preflight.ts';
import { loadPlugins } from './load-plugins.ts';
import { stateDiagramOf } from './state-diagram.ts';

/** Reads no setting but the list of plugins, so it works before there is a token or a clone. */
export async function printGraph(): Promise<number> {
  const environment = loadEnvironment();
  const problems = [...environment.problems];
  const registry = new Registry([...builtInPlugins, ...(await loadPlugins(environment, problems))]);
  problems.push(...registry.problems);
  if (problems.length > 0) {
    process.stderr.write(describeProblems(problems));
    return 1;
  }
  process.stdout.write(`${stateDiagramOf(registry)}\n`);
  return 0;
}
