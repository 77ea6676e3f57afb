import { Slots, type IssueKey, type SlotBook } from '@org/scheduler/rules';
import { timingOf, type Identity, type Order, type Profile } from '../protocol.ts';

export interface Member extends Identity, Omit<Profile, 'leftovers'> {
  readonly term: number;
  readonly joinedAt: number;
  seenAt: number;
  /** It stays a member until then, however quiet it is. */
  keptUntil: number;
  isDraining: boolean;
  /** The repositories that it serves, each with its limit. */
  readonly repos: Record<string, number>;
  polls: string[];
  /** The repositories whose polling it has given up: when it last did, and whether for good. */
  readonly resigned: Record<string, { readonly at: number; readonly isFinal: boolean }>;
  /** The repositories in which its last pass could not read its issue. */
  readonly troubles: Record<string, Trouble>;
  /** A `leftover` began in an earlier term, and one that is `lost` has been taken over since. */
  readonly passes: Record<string, 'granted' | 'leftover' | 'lost'>;
  /** How many events it has sent, how many orders it has confirmed, and how many it has been sent. */
  received: number;
  heard: number;
  sent: number;
  /** The orders from `heard` on. */
  readonly orders: Order[];
  view?: string;
}

export interface Trouble {
  /** When the first round ended. */
  since: number;
  failedAt: number;
  /** Whether another host has read an issue since this one last failed, and how often that has been followed by a failure. */
  hasOtherRead: boolean;
  rounds: number;
}

export interface Entry extends IssueKey {
  dueAt?: number;
  retries: number;
  isImminent: boolean;
  /** It wants a slot for a commit that only its home has. */
  hasUnpushed?: boolean;
  /** The host with its worktree, as far as is known here. Its state on GitHub has the last word. */
  home?: string;
  /** The host of its last pass, and the time from which another may follow that. */
  last?: { readonly host: string; readonly until: number };
}

/** All that the coordinator knows. None of it is workflow state: the hosts and one listing bring it all back. */
export interface State {
  /** No pass or poll starts sooner, since a lease from a coordinator that was wiped may run until then. */
  readonly opensAt: number;
  /** When any host was last heard. */
  contactAt: number;
  members: Member[];
  departed: string[];
  readonly issues: Record<string, Entry>;
  readonly slots: SlotBook;
  /** Oldest first. */
  readonly cards: Record<string, { readonly key: IssueKey; readonly from: string; readonly card?: unknown }>;
}

export function newState(now: number, leaseMs: number): State {
  const opensAt = now + timingOf(leaseMs).holdMs;
  return {
    opensAt,
    contactAt: now,
    members: [],
    departed: [],
    issues: {},
    slots: { held: {}, waiting: {} },
    cards: {},
  };
}

export function memberNamed({ members }: State, name: string | undefined): Member | undefined {
  return members.find((member) => member.name === name);
}

export function slotsOf(state: State): Slots {
  return new Slots((host) => {
    const member = memberNamed(state, host);
    return {
      global: member?.slots ?? 0,
      perRepository: (repo) => member?.repos[repo] ?? 0,
    };
  }, state.slots);
}
