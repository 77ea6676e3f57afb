import type { Problem } from '@org/config';
import { containAsync, guarded, PLUGIN_TIMEOUT } from '@org/engine';
import type { Plugin } from '@org/registry';
import { messageOf } from '@org/telemetry';
import type { Environment } from '../environment.ts';
import { builtInPlugins, withExecutables } from '../plugins.ts';
import { PLUGINS } from '../settings.ts';
import { findPlugin, importPlugin } from './find-plugin.ts';
import { pluginApi, type PluginFactory } from './factory-api.ts';
import { faultsOfShape } from './plugin-shape.ts';

/** The built-in plugins, and then the operator's own. What is wrong goes into `problems`, and later faults to `warn`. */
export async function loadPlugins(
  { home, settings }: Pick<Environment, 'home' | 'settings'>,
  problems: Problem[] = [],
  warn: (message: string) => void = console.warn,
): Promise<Plugin[]> {
  const seconds = settings.ifValid(PLUGIN_TIMEOUT) ?? Number(PLUGIN_TIMEOUT.fallback);
  const plugins = new Map<string, Plugin>();
  for (const entry of settings.get(PLUGINS)) {
    const refuse = (cause: string): void =>
      void problems.push({
        what: `The plugin ${entry} cannot be loaded: ${cause.replace(/\.$/, '')}.`,
        fix: `Mend it, or take it out of ${PLUGINS.name}.`,
      });
    try {
      const file = await findPlugin(entry, home);
      if (plugins.has(file)) continue;
      const plugin = await build(file, seconds, (error) => warn(`The plugin ${entry} failed: ${causeOf(error)}`));
      const faults = faultsOfShape(plugin);
      if (faults.length > 0) refuse(faults.join('; '));
      else plugins.set(file, guarded(plugin, settings, warn));
    } catch (error) {
      refuse(causeOf(error));
    }
  }
  return [...builtInPlugins, ...[...plugins.values()].map(withExecutables)];
}

/** `onStray` gets what the plugin's timers and loose promises throw, now or later. */
async function build(file: string, seconds: number, onStray: (error: unknown) => void): Promise<Plugin> {
  const run = <T>(what: string, work: () => T | Promise<T>): Promise<T> =>
    containAsync(work, seconds * 1000, onStray).catch((error: unknown) => {
      throw new Error(`${what} failed: ${causeOf(error)}`);
    });
  const { default: exported } = await run('its module', () => importPlugin(file));
  // A module that was compiled to CommonJS has its default export one level down.
  const factory = (exported as { default?: unknown } | undefined)?.default ?? exported;
  if (typeof factory !== 'function') {
    throw new Error('its default export is not a function, such as (api) => ({ name: "mine" })');
  }
  return run('its factory', () => (factory as PluginFactory)(pluginApi));
}

function causeOf(error: unknown): string {
  return messageOf(error).replaceAll(/\s+/g, ' ').trim();
}
