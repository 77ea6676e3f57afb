import type { Order } from '../protocol.ts';
import type { Member, State } from './state.ts';

/** Finds a host for each repository that has no poller. One that has given it up comes last. */
export function assignPolls({ members }: State): void {
  for (const repo of new Set(members.flatMap(({ repos }) => Object.keys(repos)))) {
    if (members.some(({ polls }) => polls.includes(repo))) continue;
    const resignedAt = ({ resigned }: Member): number => resigned[repo]?.at ?? 0;
    const [poller] = members
      .filter(({ repos, isDraining, resigned }) => repo in repos && !isDraining && !resigned[repo]?.isFinal)
      .toSorted((a, b) => resignedAt(a) - resignedAt(b) || a.polls.length - b.polls.length);
    poller?.polls.push(repo);
    poller?.orders.push({ kind: 'poll', repo });
  }
}

export function resign(member: Member, repo: string, isFinal: boolean, now: number): void {
  member.polls = member.polls.filter((other) => other !== repo);
  member.resigned[repo] = { at: now, isFinal };
}

/** A host that has polled once still listens, while nobody else polls. If nobody does, the next poller lists every issue. */
export function tellPoller({ members }: State, repo: string, order: Order): void {
  const poller =
    members.find(({ polls }) => polls.includes(repo)) ?? members.find(({ resigned }) => resigned[repo]?.isFinal);
  poller?.orders.push(order);
}
