import type { RawStep, RunStep } from '@org/agents';
import type { Redact } from '@org/telemetry';

const EACH_END = 2000;
const LONGEST_NAME = 100;
/** Past the first of these sizes only tool calls are kept, which show what skills were used, and past the second nothing. */
const ALL_STEPS_UP_TO = 1_000_000;
const CALLS_UP_TO = 4_000_000;

/** Redacts a text, and then keeps its two ends. */
export function excerpt(given: string, redact: Redact): string {
  const text = redact(given);
  if (text.length <= 2 * EACH_END) return text;
  // Neither end keeps half of a surrogate pair.
  const head = text.slice(0, EACH_END).replace(/[\ud800-\udbff]$/, '');
  const tail = text.slice(-EACH_END).replace(/^[\udc00-\udfff]/, '');
  return `${head}\n[… ${text.length - head.length - tail.length} characters left out …]\n${tail}`;
}

export function safeName(name: string, redact: Redact): string {
  return redact(name).slice(0, LONGEST_NAME);
}

/** A run's steps, made fit to record, in bounded memory. */
export class RunSteps {
  /** As JSON, since a slice of a string would keep the whole of it alive. */
  readonly #kept: string[] = [];
  #size = 0;
  hasSpoken = false;

  constructor(private readonly redact: Redact) {}

  add({ kind, name, tool_id: id, content, turn }: RawStep): RunStep {
    const { redact } = this;
    const step = {
      kind,
      name: name && safeName(name, redact),
      tool_id: id && safeName(id, redact),
      content: excerpt(textOf(content, redact), redact),
      turn,
    };
    this.hasSpoken ||= kind === 'assistant_message';
    if (this.#size < (kind === 'tool_call' ? CALLS_UP_TO : ALL_STEPS_UP_TO)) {
      const json = JSON.stringify(step);
      this.#kept.push(json);
      this.#size += json.length;
    }
    return step;
  }

  all(): RunStep[] {
    return this.#kept.map((json) => JSON.parse(json) as RunStep);
  }
}

/** A shell tool's input reads best as its command. */
function textOf(content: unknown, redact: Redact): string {
  if (content === undefined || content === null) return '';
  const text = typeof content === 'object' && 'command' in content ? content.command : content;
  if (typeof text === 'string') return text;
  // Value by value, since a secret inside a JSON file would otherwise be escaped twice, and so be missed.
  return JSON.stringify(content, (_, value: unknown) => (typeof value === 'string' ? redact(value) : value));
}
