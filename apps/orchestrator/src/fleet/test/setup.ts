import type { IssueView, Script, WorldOptions } from '@org/testing';
import { Fleet, obstacleToTemporal } from '@org/testing-fleet';
import { beforeEach, expect, onTestFinished, vi } from 'vitest';

export const LEASE_SECONDS = 8;
export const STRAIGHT_THROUGH = ['decomposing', 'implementing', 'validating', 'documenting'];

/** Skips the file's tests without a Temporal server. In CI they fail instead. */
export function needsTemporal(): void {
  vi.setConfig({ testTimeout: 480_000 });
  beforeEach(({ skip }) => skip(obstacleToTemporal !== undefined && !process.env['CI'], obstacleToTemporal));
}

/** Hosts with one slot each, closed when the test ends. */
export async function fleetWith(
  options: Omit<WorldOptions, 'cli'> = {},
  names = ['ash', 'birch', 'cedar'],
): Promise<Fleet> {
  const settings = {
    FLEET_LEASE_SECONDS: String(LEASE_SECONDS),
    MAX_PARALLEL_ISSUES_GLOBAL: '1',
    MAX_PARALLEL_ISSUES_PER_REPO: '9',
    POLL_INTERVAL: '0.5',
    ...options.settings,
  };
  const fleet = await Fleet.create(names, { ...options, settings });
  onTestFinished(() => fleet.close());
  return fleet;
}

/** Keeps the runs of a stage waiting while it is on. */
export class Hold {
  isOn = true;
  readonly waiting: (() => void)[] = [];

  constructor(private readonly stage: string) {}

  readonly script: Script = async ({ stage }) => {
    if (stage === this.stage && this.isOn) await new Promise<void>((resolve) => this.waiting.push(resolve));
    return undefined;
  };

  open(): void {
    this.isOn = false;
    for (const resume of this.waiting.splice(0)) resume();
  }
}

export function arePinged(issues: readonly IssueView[]): () => boolean {
  return () => issues.every(({ pings }) => pings.length > 0);
}

/** One pull request with one commit, one state, one ping, and nothing said twice. */
export async function expectDoneOnce(issue: IssueView): Promise<void> {
  const said = [...issue.posts, ...issue.pullPosts].map((post) => post.replaceAll(/<!--.*?-->/gs, ''));
  expect(said).toEqual([...new Set(said)]);
  const states = issue.repo.comments(issue.number).filter(({ body }) => body.startsWith('<!--orchestrator-state'));
  const counts = [issue.pulls, await issue.subjects(), states, issue.pings].map(({ length }) => length);
  expect(counts, `#${issue.number}`).toEqual([1, 1, 1, 1]);
}
