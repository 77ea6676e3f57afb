// Published as `orchestrator/plugin`. Types only: a plugin gets every value as the argument of its factory.
import type { PluginFactory } from './load-plugins.ts';

export type * from '@org/registry';
export type { PluginFactory };
export type PluginApi = Parameters<PluginFactory>[0];
