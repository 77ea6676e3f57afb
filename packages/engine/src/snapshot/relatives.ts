import { unlessGone, type IssueRecord } from '@org/github';
import type { Relative } from '@org/registry';
import type { Repository } from '../repository.ts';
import { readState } from '../state-comment.ts';
import { mistypedKey, typed } from '../state.ts';
import { isHeld, workflowLabels } from './labels.ts';
import { readStanding } from './reading.ts';

/** All that a relative's decisions can turn on. The stages of work under way look alike from outside. */
export function standingOf({ registry }: Repository, record: IssueRecord): string {
  const stages = workflowLabels(registry, record).map((label) => registry.stageOf(label));
  const names = new Set(stages.map((stage) => (stage?.traits.delivering ? 'at work' : stage?.name)));
  return JSON.stringify([record.open, isHeld(record), ...names]);
}

/** Reads other issues for one reading of this one, and remembers how they stood, so that a change in them can wake it. */
export class Relatives {
  readonly seen = new Map<number, string>();
  readonly #read = new Map<number, Promise<Relative | undefined>>();

  constructor(private readonly repo: Repository) {}

  get(number: number): Promise<Relative | undefined> {
    const relative = this.#read.get(number) ?? this.#fetch(number);
    this.#read.set(number, relative);
    return relative;
  }

  async #fetch(number: number): Promise<Relative | undefined> {
    const { repo } = this;
    const read = (): ReturnType<typeof readStanding> => readStanding(repo, number, {});
    const standing = await unlessGone(read());
    if (!standing) return undefined;
    const { record, stage } = standing;
    this.seen.set(number, standingOf(repo, record));

    let state: ReturnType<Relative['state']> | undefined;
    const readOnce = async (): ReturnType<Relative['state']> => {
      const found = await readState(repo, number);
      if ('problem' in found || mistypedKey(found.state, repo.registry) !== undefined) return undefined;
      const facts = typed(found.state);
      return { ...facts, isBusy: facts.journal !== undefined };
    };
    const { title, open } = record;
    return {
      number,
      title,
      open,
      held: isHeld(record),
      stage: { name: stage.name, traits: stage.traits },
      state: () => (state ??= readOnce()),
    };
  }
}
