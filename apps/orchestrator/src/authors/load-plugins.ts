import { runInNewContext } from 'node:vm';
import type { Problem, Setting } from '@org/config';
import { corePlugin, guarded } from '@org/engine';
import type { Plugin } from '@org/registry';
import type { Environment } from '../environment.ts';
import { PLUGINS } from '../settings.ts';
import { findPlugin, importPlugin } from './find-plugin.ts';
import { pluginApi, type PluginFactory } from './factory-api.ts';
import { faultsOfShape } from './plugin-shape.ts';

export type { PluginFactory };

const PLUGIN_TIMEOUT = corePlugin.settings?.find(({ name }) => name === 'PLUGIN_TIMEOUT') as Setting<number>;

/** Loads the operator's own plugins, in order. Whatever is wrong goes into `problems`, and later faults to `warn`. */
export async function loadPlugins(
  { home, settings }: Pick<Environment, 'home' | 'settings'>,
  problems: Problem[],
  warn?: (message: string) => void,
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
      const plugin = await build(file, seconds);
      const faults = faultsOfShape(plugin);
      if (faults.length > 0) refuse(faults.join('; '));
      else plugins.set(file, guarded(plugin, settings, warn));
    } catch (error) {
      refuse(causeOf(error));
    }
  }
  return [...plugins.values()];
}

async function build(file: string, seconds: number): Promise<Plugin> {
  const { default: exported } = await within(seconds, 'its module', () => importPlugin(file));
  // A module that was compiled to CommonJS has its default export one level down.
  const factory = (exported as { default?: unknown } | undefined)?.default ?? exported;
  if (typeof factory !== 'function') {
    throw new Error('its default export is not a function, such as (api) => ({ name: "mine" })');
  }
  return within(seconds, 'its factory', () => (factory as PluginFactory)(pluginApi));
}

async function within<T>(seconds: number, what: string, work: () => T | Promise<T>): Promise<T> {
  const timeout = Math.ceil(seconds * 1000);
  const late = new Error(`${what} did not finish within ${PLUGIN_TIMEOUT.name} (${seconds} s)`);
  let timer: NodeJS.Timeout | undefined;
  try {
    // A timer ends a wait, but only `vm` can end a loop.
    const working = runInNewContext('work()', { work }, { timeout }) as T | Promise<T>;
    return await Promise.race([
      working,
      new Promise<never>((_, reject) => (timer = setTimeout(reject, timeout, late))),
    ]);
  } catch (error) {
    const looped = (error as NodeJS.ErrnoException | undefined)?.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    throw error === late || looped ? late : new Error(`${what} threw ${String(error)}`, { cause: error });
  } finally {
    clearTimeout(timer);
  }
}

function causeOf(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).replaceAll(/\s+/g, ' ').trim();
}
