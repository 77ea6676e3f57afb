import type { Backend } from '@org/agents';
import type { Problem, Setting } from '@org/config';
import { sameName, type LabelDefinition } from '@org/github';
import type * as v from 'valibot';
import { placeStages, type PlacedStage } from './graph.ts';
import type { RunReader, Survey } from './observations.ts';
import {
  parksEndedBy,
  type Check,
  type Command,
  type Decider,
  type Guard,
  type Park,
  type Plugin,
  type Sink,
} from './plugin.ts';
import type { PullRule, Sweep } from './repository-rules.ts';

/** Labels that hold an issue wherever it is. Only people apply them. */
export const CONTROL_LABELS: readonly LabelDefinition[] = [
  { name: 'backlog', color: 'c5def5', description: 'Not yet: orchestrator leaves this issue alone' },
  { name: 'paused', color: 'd4c5f9', description: 'Frozen: orchestrator carries on when this is removed' },
];

const STAGE_NAME = /^[a-z][a-z0-9_]{0,40}$/;

/** Everything that the plugins contribute, checked against each other. Do not use one that has `problems`. */
export class Registry {
  readonly problems: Problem[] = [];
  readonly stages: readonly PlacedStage[];
  readonly guards: readonly Guard[];
  readonly checks: readonly Check[];
  readonly sinks: readonly Sink[];
  readonly surveys: readonly Survey[];
  readonly runReaders: readonly RunReader[];
  readonly pullRules: readonly PullRule[];
  readonly sweeps: readonly Sweep[];
  readonly deciders: ReadonlyMap<string, Decider>;
  readonly parks: ReadonlyMap<string, Park>;
  readonly commands: ReadonlyMap<string, Command>;
  readonly facts: ReadonlyMap<string, v.GenericSchema>;
  readonly settings: ReadonlyMap<string, Setting>;
  readonly backends: ReadonlyMap<string, Backend>;

  constructor(private readonly plugins: readonly Plugin[]) {
    const deciders = ({ stages = [], guards = [] }: Plugin): Decider[] => [...stages, ...guards];
    this.deciders = this.#index('stage or guard', (plugin) => deciders(plugin).map((one) => [one.name, one]));
    this.parks = this.#index('park', (plugin) =>
      [plugin, ...deciders(plugin)].flatMap((owner) => Object.entries(owner.parks ?? {})),
    );
    this.facts = this.#index('state key', (plugin) =>
      [plugin, ...(plugin.stages ?? [])].flatMap((owner) => Object.entries(owner.state ?? {})),
    );
    this.commands = this.#index('command', ({ commands = [] }) => commands.map((one) => [one.word, one]));
    this.settings = this.#index('setting', ({ settings = [] }) => settings.map((one) => [one.name, one]));
    this.backends = this.#index('agent backend', ({ backends = [] }) => backends.map((one) => [one.name, one]));
    this.checks = this.#all((plugin) => plugin.checks);
    this.sinks = this.#all((plugin) => plugin.sinks);
    this.surveys = this.#all((plugin) => plugin.surveys);
    this.runReaders = this.#all((plugin) => plugin.runReaders);
    this.pullRules = this.#all((plugin) => plugin.pullRules);
    this.sweeps = this.#all((plugin) => plugin.sweeps);
    this.guards = this.#all((plugin) => plugin.guards).toSorted((a, b) => a.priority - b.priority);
    this.stages = placeStages(
      this.#all((plugin) => plugin.stages),
      this.guards,
      (stage, what) => this.#complain(stage, what, 'Name two stages that follow each other.'),
    );
    this.#checkLabels();
    this.#checkReferences();
  }

  /** Throws for an unknown name, so that a typo never becomes a label. */
  stage(name: string): PlacedStage {
    const found = this.stages.find((stage) => stage.name === name);
    if (!found) throw new Error(`No plugin declares the stage "${name}".`);
    return found;
  }

  /** `null` asks for the stage of unlabelled issues. */
  stageOf(label: string | null): PlacedStage | undefined {
    return this.stages.find((stage) => (stage.label && label ? sameName(stage.label, label) : stage.label === label));
  }

  labels(): LabelDefinition[] {
    const own = this.stages.flatMap(({ label, color = 'ededed', description = '' }) =>
      label ? [{ name: label, color, description }] : [],
    );
    return [...own, ...this.plugins.flatMap(({ labels = [] }) => labels), ...CONTROL_LABELS];
  }

  /** What several plugins list counts once. */
  #all<T>(itemsOf: (plugin: Plugin) => readonly T[] | undefined): T[] {
    return [...new Set(this.plugins.flatMap((plugin) => itemsOf(plugin) ?? []))];
  }

  /** Two plugins may list the very same thing, such as a shared setting, but not two things of one name. */
  #index<T>(kind: string, entriesOf: (plugin: Plugin) => (readonly [string, T])[]): Map<string, T> {
    const owners = new Map<string, string>();
    const index = new Map<string, T>();
    for (const plugin of this.plugins) {
      for (const [name, value] of entriesOf(plugin)) {
        if (index.has(name) && index.get(name) !== value) {
          const what = `Plugin "${plugin.name}" declares the ${kind} "${name}", and so does "${owners.get(name)}".`;
          this.problems.push({ what, fix: 'Rename one of them, or load only one of the plugins.' });
        } else {
          index.set(name, value);
          owners.set(name, plugin.name);
        }
      }
    }
    return index;
  }

  #checkLabels(): void {
    for (const stage of this.stages) {
      const holder = this.stageOf(stage.label);
      if (!STAGE_NAME.test(stage.name)) {
        this.#complain(stage, 'is not a valid stage name', 'Use up to 41 lower-case letters, digits and underscores.');
      } else if (holder && holder.name !== stage.name) {
        this.#complain(stage, `has the same label as "${holder.name}"`, 'Give it a label of its own.');
      } else if (CONTROL_LABELS.some(({ name }) => sameName(name, stage.label ?? ''))) {
        this.#complain(stage, `uses the control label "${stage.label}"`, 'Give it a label of its own.');
      }
    }
  }

  #checkReferences(): void {
    const labelled = new Set(this.stages.filter((stage) => stage.label).map((stage) => stage.name));
    for (const decider of [...this.stages, ...this.guards]) {
      const targets = [('next' in decider && decider.next) || [], decider.transitions ?? []].flat();
      for (const target of targets.filter((name) => !labelled.has(name))) {
        this.#complain(decider, `leads to the unknown stage "${target}"`, 'Load the plugin that declares it.');
      }
    }
    for (const plugin of this.plugins) {
      const ended = (plugin.commands ?? []).flatMap((command) =>
        parksEndedBy(command).map((park) => ({ word: command.word, park })),
      );
      for (const { word, park } of ended.filter((command) => !this.parks.has(command.park))) {
        const what = `Plugin "${plugin.name}": the command "${word}" ends the unknown park "${park}".`;
        this.problems.push({ what, fix: 'Declare that park.' });
      }
    }
  }

  #complain({ name }: Decider, what: string, fix: string): void {
    const owns = ({ stages = [], guards = [] }: Plugin): boolean =>
      [...stages, ...guards].some((one) => one.name === name);
    this.problems.push({ what: `Plugin "${this.plugins.findLast(owns)?.name}": "${name}" ${what}.`, fix });
  }
}
