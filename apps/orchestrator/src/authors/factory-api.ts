import * as delivery from '@org/delivery';
import * as family from '@org/family';
import * as prompts from '@org/prompts';
import * as registry from '@org/registry';
import * as v from 'valibot';

/** All that a built-in plugin may import. It is handed over, so a plugin needs no copy of its own. */
export type PluginApi = Omit<typeof registry, 'Registry'> & {
  readonly delivery: typeof delivery;
  readonly family: typeof family;
  readonly prompts: typeof prompts;
  readonly v: typeof v;
};

/** The default export of a plugin's module. */
export type PluginFactory = (api: PluginApi) => registry.Plugin | Promise<registry.Plugin>;

const { Registry: _Registry, ...contract } = registry;

export const pluginApi: PluginApi = Object.freeze({ ...contract, delivery, family, prompts, v });
