import { AGENT_SPECS, programOf, type RepositorySetup } from '@org/engine';
import type { Values } from './env-writer.ts';

type Place = Pick<RepositorySetup, 'registry' | 'settings'>;

function installedAgents(place: Place): string[] {
  return [...place.registry.backends.keys()].filter((name) => !('fix' in programOf(place, name)));
}

/** Gives an installed agent to each role that has none chosen and whose default is missing. */
export function standIns(place: Place): Values {
  const { settings } = place;
  const installed = installedAgents(place);
  const [first] = installed;
  if (!first) return {};

  const { decomposer, developer, reviewer } = AGENT_SPECS;
  const isOpen = ({ name, fallback }: typeof developer): boolean =>
    !settings.variables[name]?.trim() && !installed.includes(fallback);
  const writer = isOpen(developer) ? first : (settings.ifValid(developer)?.backend ?? first);
  // Another model is likelier to see what the first one missed.
  const second = installed.find((name) => name !== writer) ?? first;
  return {
    ...(isOpen(decomposer) && { [decomposer.name]: writer }),
    ...(isOpen(developer) && { [developer.name]: writer }),
    ...(isOpen(reviewer) && { [reviewer.name]: second }),
  };
}
