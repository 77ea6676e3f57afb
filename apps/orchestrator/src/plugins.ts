import { claude, codex } from '@org/agents';
import { corePlugin, executableSetting } from '@org/engine';
import { definePlugin, type Plugin } from '@org/registry';
import decomposing from '@org/stage-decomposing';
import documenting from '@org/stage-documenting';
import endings from '@org/stage-endings';
import fixing from '@org/stage-fixing';
import implementing from '@org/stage-implementing';
import inReview from '@org/stage-in-review';
import pickup from '@org/stage-pickup';
import ready from '@org/stage-ready';
import validating from '@org/stage-validating';
import { hostSettings } from './settings.ts';

const backends = [claude, codex];

/** The product is these plugins on the engine. */
export const builtInPlugins: readonly Plugin[] = [
  definePlugin({ name: 'host', settings: hostSettings }),
  corePlugin,
  definePlugin({ name: 'agents', backends, settings: backends.map(({ name }) => executableSetting(name)) }),
  pickup,
  decomposing,
  ready,
  implementing,
  validating,
  fixing,
  documenting,
  inReview,
  endings,
];
