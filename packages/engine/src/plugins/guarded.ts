import type { Settings } from '@org/config';
import { GitError } from '@org/git';
import { GitHubError } from '@org/github';
import { codeBlock, inlineCode, paragraphs } from '@org/prompts';
import { plan, type Backend, type Checkout, type Decider, type Issue, type Park, type Plugin } from '@org/registry';
import { messageOf } from '@org/telemetry';
import { NotYet } from '../not-yet.ts';
import { PLUGIN_TIMEOUT } from '../settings.ts';
import { claimBehind, type Snapshot } from '../snapshot/snapshot.ts';
import { contain, containAsync } from './contain.ts';
import { vet, vetProgress, type Answer, type Kind } from './vet.ts';

export const PLUGIN_FAILED = 'plugin_failed';

export const pluginParks: Readonly<Record<string, Park>> = {
  [PLUGIN_FAILED]: {
    summary: 'A plugin failed.',
    remedy: 'If it needs mending, restart orchestrator afterwards.',
    endsOn: ['reply', 'continue'],
  },
};

const DECISIONS: readonly Kind[] = ['wait', 'plan', 'agent', 'commands'];

/** The same plugin, but its faults cost an issue one park, and the daemon nothing. `warn` hears of every fault. */
export function guarded(plugin: Plugin, settings: Settings, warn: (message: string) => void = () => {}): Plugin {
  const limitMs = (settings.ifValid(PLUGIN_TIMEOUT) ?? 1) * 1000;
  const note = (error: unknown): void => warn(`The plugin ${plugin.name} failed: ${messageOf(error)}`);
  const soon = <T>(call: () => T | Promise<T>): Promise<T> => containAsync(call, limitMs, note);
  const orElse = <T>(call: () => T, fallback: (error: unknown) => T): T => {
    try {
      return contain(call, limitMs, note);
    } catch (error) {
      note(error);
      return fallback(error);
    }
  };

  const deciding =
    <Result extends Answer, Run extends { readonly after: Checkout }>(
      place: string,
      decide: (issue: Issue, run: Run) => Result | Promise<Result>,
      kinds: readonly Kind[],
      owner?: Decider,
    ) =>
    async (issue: Issue, run?: Run): Promise<Result> => {
      const claimed = claimBehind(issue);
      try {
        const answer = await soon(() => decide(issue, run as Run));
        vet(claimed, answer, kinds, owner);
        if (answer?.kind === 'plan') vetProgress(claimed, issue as Snapshot, answer, run?.after.head);
        return answer;
      } catch (error) {
        // A question of the plugin's that GitHub or git failed to answer is asked again.
        if ([GitHubError, GitError, NotYet].some((kind) => error instanceof kind)) throw error;
        note(error);
        // A guard that overrides is asked about parked and closed issues too, where a park has no place.
        if (kinds.includes('nothing') && (issue.park || !issue.open)) return undefined as Result;
        const where = `It is ${inlineCode(plugin.name)}, in ${inlineCode(place)}:`;
        const cause = codeBlock(claimed.repo.redact(messageOf(error)));
        return plan().park(PLUGIN_FAILED, paragraphs(where, cause)) as Result;
      }
    };

  const probed = new Map<Park, Park>();
  const parksOf = ({ parks }: Pick<Plugin, 'parks'>): Plugin['parks'] =>
    mapValues(parks, (park) => {
      const { heals } = park;
      if (!heals) return park;
      const probe = (issue: Issue): Promise<boolean> =>
        soon(() => heals(issue)).catch((error: unknown) => (note(error), false));
      // The registry lets two owners list a park only if it is the very same one.
      return probed.get(park) ?? probed.set(park, { ...park, heals: probe }).get(park) ?? park;
    });
  const partsOf = (owner: Decider): Partial<Decider> => ({
    parks: parksOf(owner),
    results: mapValues(owner.results, (handle, name) => deciding(`${owner.name}.${name}`, handle, ['plan'])),
    commandResults: mapValues(owner.commandResults, (handle, name) =>
      deciding(`${owner.name}.${name}`, handle, ['plan']),
    ),
  });

  return {
    ...plugin,
    parks: parksOf(plugin),
    stages: plugin.stages?.map(({ admits, ...stage }) => ({
      ...stage,
      ...partsOf(stage),
      admits:
        admits &&
        ((listed) =>
          orElse(
            () => admits(listed),
            () => false,
          )),
      decide: deciding(stage.name, stage.decide, DECISIONS, stage),
    })),
    guards: plugin.guards?.map((guard) => ({
      ...guard,
      ...partsOf(guard),
      decide: deciding(guard.name, guard.decide, [...DECISIONS, 'nothing'], guard),
    })),
    checks: plugin.checks?.map(({ on, decide }) => ({
      on,
      decide: deciding(`its check on ${on}`, decide, ['wait', 'plan', 'pass', 'nothing']),
    })),
    commands: plugin.commands?.map((command) => ({
      ...command,
      run: (issue, argument) =>
        orElse(
          () => {
            const answer = command.run(issue, argument);
            if (typeof answer !== 'string') vet(claimBehind(issue), answer, ['plan']);
            return answer;
          },
          (error) => `the plugin ${inlineCode(plugin.name)} failed: ${inlineCode(messageOf(error))}.`,
        ),
    })),
    sinks: plugin.sinks?.map((sink) => (record, configured) => soon(() => sink(record, configured))),
    surveys: plugin.surveys?.map((survey) => (base) => soon(() => survey(base))),
    runReaders: plugin.runReaders?.map(
      (read) => (run) =>
        orElse(
          () => read(run),
          () => ({}),
        ),
    ),
    pullRules: plugin.pullRules?.map(({ name, decide }) => ({
      name,
      decide: (pull) =>
        orElse(
          () => decide(pull),
          () => undefined,
        ),
    })),
    sweeps: plugin.sweeps?.map(({ name, isDue, objection }) => ({
      name,
      isDue: (clock) =>
        orElse(
          () => isDue(clock),
          () => false,
        ),
      objection: (leftover) =>
        orElse(
          () => objection(leftover),
          () => PLUGIN_FAILED,
        ),
    })),
    backends: plugin.backends?.map((backend) => withSafeReader(backend, note)),
  };
}

/** A reader is called from a stream's events, where nothing would catch what it throws. */
function withSafeReader(backend: Backend, note: (error: unknown) => void): Backend {
  return {
    ...backend,
    reader(resumeId) {
      const reader = backend.reader(resumeId);
      let fault: string | undefined;
      const attempt = <T>(call: () => T): T | undefined => {
        try {
          return fault === undefined ? call() : undefined;
        } catch (error) {
          note(error);
          fault = `The backend could not read the run: ${messageOf(error)}`;
          return undefined;
        }
      };
      return {
        event: (event) => attempt(() => reader.event(event)) ?? 'working',
        finish: (ending) =>
          attempt(() => reader.finish(ending)) ?? { failure: { class: 'other', message: fault ?? '' } },
      };
    },
  };
}

function mapValues<T, U>(
  record: Readonly<Record<string, T>> | undefined,
  map: (value: T, key: string) => U,
): Record<string, U> | undefined {
  return record && Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}
