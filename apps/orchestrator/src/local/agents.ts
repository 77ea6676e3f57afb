import type { Settings } from '@org/config';
import { AGENT_SPECS, programOf } from '@org/engine';
import { Registry } from '@org/registry';
import { standIns } from '../operator/init/agents.ts';
import { builtInPlugins } from '../plugins.ts';

/** One agent CLI is enough: it takes each role that the user has left open and whose usual agent is missing. */
export function agentsForOpenRoles(settings: Settings): ReturnType<typeof standIns> {
  const place = { registry: new Registry(builtInPlugins), settings };
  const chosen = standIns(place);
  const { name, fallback } = AGENT_SPECS.developer;
  if (chosen[name] || settings.variables[name]?.trim() || !('fix' in programOf(place, fallback))) return chosen;
  const fix = `Install one of ${[...place.registry.backends.keys()].join(', ')} and log in to it. One is enough.`;
  throw new Error(`No agent CLI was found on PATH. ${fix}`);
}
