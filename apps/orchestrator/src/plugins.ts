import { claude, codex } from '@org/agents';
import baseSync from '@org/base-sync';
import ciFeedback from '@org/ci-feedback';
import agy from '@org/backend-agy';
import gemini from '@org/backend-gemini';
import opencode from '@org/backend-opencode';
import cleanup from '@org/cleanup';
import community from '@org/community';
import { corePlugin, executableSetting } from '@org/engine';
import lateSplit from '@org/late-split';
import { definePlugin, type Plugin } from '@org/registry';
import skills from '@org/skills';
import conversations from '@org/stage-conversations';
import decomposing from '@org/stage-decomposing';
import documenting from '@org/stage-documenting';
import endings from '@org/stage-endings';
import family from '@org/stage-family';
import fixing from '@org/stage-fixing';
import implementing from '@org/stage-implementing';
import inReview from '@org/stage-in-review';
import pickup from '@org/stage-pickup';
import ready from '@org/stage-ready';
import resolvingConflict from '@org/stage-resolving-conflict';
import validating from '@org/stage-validating';
import { hostSettings } from './host-settings.ts';
import { sandboxSettings } from './sandbox-settings.ts';

/** Declares `<NAME>_BIN` for each of a plugin's backends. */
export function withExecutables(plugin: Plugin): Plugin {
  const { backends = [], settings = [] } = plugin;
  return { ...plugin, settings: [...settings, ...backends.map(({ name }) => executableSetting(name))] };
}

/** The product is these plugins on the engine. */
export const builtInPlugins: readonly Plugin[] = [
  definePlugin({ name: 'host', settings: hostSettings }),
  definePlugin({ name: 'sandbox', settings: sandboxSettings }),
  corePlugin,
  definePlugin({ name: 'agents', backends: [claude, codex] }),
  agy,
  gemini,
  opencode,
  pickup,
  decomposing,
  ready,
  family,
  implementing,
  validating,
  fixing,
  documenting,
  inReview,
  resolvingConflict,
  conversations,
  baseSync,
  lateSplit,
  ciFeedback,
  endings,
  community,
  cleanup,
  skills,
].map(withExecutables);
