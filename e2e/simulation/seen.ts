import type { Comment, Issue, Pull } from '@org/local-forge';
import { registry } from './daemon.ts';
import { BOT } from './names.ts';
import type { World } from './world.ts';

const STATE = '<!--orchestrator-state';

// oxlint-disable-next-line typescript/no-explicit-any
type State = Record<string, any>;

/** An issue as anybody can see it on the forge, with no lag. */
export class Seen {
  constructor(
    private readonly world: World,
    readonly record: Issue,
  ) {}

  get number(): number {
    return this.record.number;
  }

  get isOpen(): boolean {
    return this.record.state === 'open';
  }

  get labels(): string[] {
    return this.record.labels.filter((label) => registry.stageOf(label));
  }

  get stage() {
    const applied = this.events.findLast(
      ({ event, label }) => event === 'labeled' && this.labels.includes(label!.name),
    );
    return registry.stageOf(applied?.label?.name ?? null)!;
  }

  get events() {
    return this.world.forge.events.filter(({ number }) => number === this.number);
  }

  get ourComments(): Comment[] {
    return this.world.forge.comments.filter(({ number, author }) => number === this.number && author === BOT);
  }

  /** Under lag beyond the settle delay there can be two for a while. */
  get states(): State[] {
    return this.ourComments.flatMap(({ body }) =>
      body.includes(STATE) ? JSON.parse(body.slice(body.indexOf('{'), body.lastIndexOf('}') + 1)) : [],
    );
  }

  get state(): State {
    return this.states[0] ?? {};
  }

  get branch(): string {
    return `orchestrator/acme__app/issue-${this.number}`;
  }

  get head(): string | undefined {
    return this.world.origin.tip(this.branch);
  }

  get openPull(): Pull | undefined {
    return this.world.forge.items.find(
      (item): item is Pull => 'head' in item && item.head === this.branch && item.state === 'open',
    );
  }

  /** The notice of the park that stands. */
  get notice(): Comment | undefined {
    const { awaiting_human: isParked, park_reason: reason } = this.state;
    return isParked ? this.ourComments.findLast(({ body }) => body.includes(`Parked as \`${reason}\``)) : undefined;
  }

  get isPinged(): boolean {
    const short = `\`${this.head?.slice(0, 7)}\``;
    return this.ourComments.some(({ body }) => body.startsWith(':bell:') && body.includes(short));
  }
}
