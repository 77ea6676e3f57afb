import type { CheckResult, Issue } from '@org/registry';

/** What the head's checks come to, beside those of the base. */
export interface Standing {
  readonly head: string;
  /** Failures that the base does not have. */
  readonly failed: readonly CheckResult[];
  readonly inherited: readonly CheckResult[];
  readonly pending: readonly CheckResult[];
  /** Whether the base has checks and the head has none, which is not green. */
  readonly absent: boolean;
  /** Whether more checks may be about to show up. */
  readonly sparse: boolean;
}

export async function standingOf({ git, ci }: Issue): Promise<Standing | 'forbidden'> {
  const { base, head = base } = await git.remote();
  const [ours, theirs] = await Promise.all([ci.checks(head), ci.checks(base)]);
  if (ours === 'forbidden' || theirs === 'forbidden') return 'forbidden';

  const failsOnBase = (check: CheckResult): boolean =>
    theirs.some((other) => other.state === 'failed' && keyOf(other) === keyOf(check));
  const failures = ours.filter(({ state }) => state === 'failed');
  return {
    head,
    failed: failures.filter((check) => !failsOnBase(check)),
    inherited: failures.filter(failsOnBase),
    pending: ours.filter(({ state }) => state === 'pending'),
    absent: ours.length === 0 && theirs.length > 0,
    sparse:
      theirs.length === 0 ? ours.length === 0 : theirs.some(({ name }) => !ours.some((other) => other.name === name)),
  };
}

/** Names a failed check on any commit. Two workflows can each have a job of the same name. */
export function keyOf({ workflow, name }: CheckResult): string {
  return workflow === undefined ? name : `${workflow}/${name}`;
}
