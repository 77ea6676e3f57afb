import { Registry } from '@org/registry';
import { loadEnvironment } from '../environment.ts';
import { refuseOver } from '../refusals.ts';
import { print } from '../terminal.ts';
import { loadPlugins } from './load-plugins.ts';
import { stateDiagramOf } from './state-diagram.ts';

/** Reads no setting but the list of plugins, so it works before there is a token or a clone. */
export async function printGraph(): Promise<number> {
  const environment = loadEnvironment();
  const problems = [...environment.problems];
  const registry = new Registry(await loadPlugins(environment, problems));
  refuseOver([...problems, ...registry.problems]);
  print(stateDiagramOf(registry));
  return 0;
}
