import type { Member, State } from './state.ts';

/** Times that a host must fail after another has succeeded, for the fault to be its own and not GitHub's. */
const ROUNDS = 3;

/** Takes in whether a pass on this host could read its issue. */
export function noteReading({ members }: State, member: Member, repo: string, hasRead: boolean, now: number): void {
  if (hasRead) {
    delete member.troubles[repo];
    for (const trouble of members.flatMap(({ troubles }) => troubles[repo] ?? [])) trouble.hasOtherRead = true;
    return;
  }
  const trouble = (member.troubles[repo] ??= { since: now, failedAt: now, rounds: 0, hasOtherRead: false });
  if (trouble.hasOtherRead && trouble.rounds++ === 0) trouble.since = now;
  trouble.hasOtherRead = false;
  trouble.failedAt = now;
}

/** New issues keep away from it, until it is time for one of them to try it again. */
export function isAiling({ troubles, leaseMs }: Member, repo: string, now: number): boolean {
  const trouble = troubles[repo];
  return trouble !== undefined && now < trouble.failedAt + leaseMs;
}

/** Whether another host should try a read, to show whose fault it is. */
export function needsWitness({ troubles }: Member, repo: string): boolean {
  return troubles[repo]?.hasOtherRead === false;
}

/** Its issues go to others, at the price of their unpushed runs. */
export function isCutOff({ troubles, leaseMs }: Member, repo: string): boolean {
  const trouble = troubles[repo];
  return trouble !== undefined && trouble.rounds >= ROUNDS && trouble.failedAt - trouble.since >= leaseMs;
}
