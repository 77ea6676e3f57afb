// Published as `orchestrator/plugin`. Types only: a plugin gets every value as the argument of its factory.
export type * from '@org/registry';
export type { PluginApi, PluginFactory } from './factory-api.ts';
