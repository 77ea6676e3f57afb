import { pathToFileURL } from 'node:url';
import type { Problem, Settings } from '@org/config';
import * as delivery from '@org/delivery';
import * as prompts from '@org/prompts';
import { definePlugin, defineStage, fact, job, pass, plan, setting, wait, type Plugin } from '@org/registry';
import * as v from 'valibot';
import { expandPath, PLUGINS } from '../settings.ts';

/** Handed to each plugin's factory, so that a plugin needs to import nothing of ours. */
const api = { definePlugin, defineStage, fact, job, pass, plan, setting, wait, delivery, prompts, v };

export type PluginFactory = (given: typeof api) => Plugin | Promise<Plugin>;

/** Loads the operator's own plugins. Whatever is wrong goes into `problems`. */
export async function loadPlugins(settings: Settings, problems: Problem[]): Promise<Plugin[]> {
  const plugins: Plugin[] = [];
  for (const path of settings.get(PLUGINS)) {
    try {
      const { default: factory } = (await import(pathToFileURL(expandPath(path)).href)) as { default?: PluginFactory };
      if (typeof factory !== 'function') throw new Error('its default export is not a function');
      const plugin = await factory(api);
      if (!v.is(v.object({ name: v.string() }), plugin)) throw new Error('its factory returns no plugin with a name');
      plugins.push(plugin);
    } catch (error) {
      const cause = error instanceof Error ? error.message : String(error);
      problems.push({
        what: `The plugin ${path} cannot be loaded: ${cause}.`,
        fix: `Mend it, or take it out of ${PLUGINS.name}.`,
      });
    }
  }
  return plugins;
}
