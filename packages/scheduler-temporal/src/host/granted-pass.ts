import { pauseAfter, type IssueKey, type Need, type Pass, type Turn } from '@org/scheduler/rules';
import type { Event, Grant } from '../protocol.ts';
import type { SharedBoard } from './options.ts';
import type { Term } from './term.ts';

const CARD_CHECK_MS = 1000;

/** One pass that this host has been granted. */
export class GrantedPass {
  hasSlot = false;
  readonly #aborted = new AbortController();
  #answer?: (isGranted: boolean) => void;

  constructor(
    readonly grant: Grant,
    private readonly term: Term,
    private readonly send: (event: Event) => void,
  ) {}

  /** `own` is the issue as this host spells it. Resolves with the events that end the pass. */
  async run(pass: Pass, own: IssueKey, board: SharedBoard): Promise<Event[]> {
    const { key, retries } = this.grant;
    let shown = JSON.stringify(board.read(own));
    const sharing = setInterval(() => {
      const card = board.read(own);
      if (JSON.stringify(card) !== shown) this.send({ kind: 'card', key, card });
      shown = JSON.stringify(card);
    }, CARD_CHECK_MS);
    const outcome = await pass(own, this.#turn()).finally(() => clearInterval(sharing));

    const { kind, note } = outcome;
    const finish = { kind: 'finish', key, outcome: kind, pause: pauseAfter(outcome, retries) } as const;
    if (kind === 'elsewhere') return [{ ...finish, home: outcome.host, note }];
    // A pass that was cut short rests, but its issue is not done.
    const again = this.#aborted.signal.aborted ? [{ kind: 'hint', key } as const] : [];
    return [
      { kind: 'card', key, card: board.read(own) },
      { ...finish, isUnread: kind === 'retry' ? outcome.isUnread : undefined, note },
      ...again,
    ];
  }

  answer(isGranted: boolean): void {
    if (!this.#answer) return;
    this.hasSlot = isGranted;
    this.#answer(isGranted);
    this.#answer = undefined;
  }

  abort(): void {
    this.#aborted.abort();
    this.answer(false);
  }

  #turn(): Turn {
    const { key, up } = this.grant;
    const { signal } = this.#aborted;
    return {
      signal,
      takeSlot: (need: Need = { isStart: false }) => {
        if (signal.aborted || this.term.isOver) return false;
        if (this.hasSlot) return true;
        this.send({ kind: 'ask', key, need });
        return new Promise((resolve) => (this.#answer = resolve));
      },
      releaseSlot: () => {
        this.hasSlot = false;
        this.send({ kind: 'release', key });
      },
      fleet: {
        confirm: async () => {
          if (this.term.leaseLeftMs === 0) throw new Error("This host's lease on the issue has run out.");
        },
        isUp: async (host) => up.includes(host),
      },
    };
  }
}
