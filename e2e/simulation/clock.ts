import { syncBuiltinESMExports } from 'node:module';
import { install } from '@sinonjs/fake-timers';

const START = Date.parse('2030-03-04T09:00:00Z');

const timers = install({
  now: START,
  toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'Date', 'performance'],
});
syncBuiltinESMExports();

interface Appointment {
  readonly at: number;
  readonly act: () => void;
}

/**
 * Time that jumps from one event to the next. The daemon only ever goes on when a timer of its own fires or the world
 * answers it, so withholding both is a kill.
 */
export class Clock {
  /** Rises with each kill. */
  life = 0;
  readonly #agenda = new Set<Appointment>();
  #isKilling = false;
  #turn = 0;

  constructor(private readonly latencies: readonly number[]) {
    timers.reset();
    timers.setSystemTime(START);
  }

  get elapsed(): number {
    return Date.now() - START;
  }

  latency(): number {
    return this.latencies[this.#turn++ % this.latencies.length]!;
  }

  /** For the world's own events, which outlast a kill. */
  after(ms: number, act: () => void): void {
    const appointment = { at: Date.now() + ms, act };
    this.#agenda.add(appointment);
    this.#arm(appointment);
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  /** Work that the daemon has set going. It happens in any case, but a daemon that was killed never hears how it went. */
  forDaemon<T>(work: () => T | Promise<T>, ms = this.latency()): Promise<T> {
    const { life } = this;
    const result = this.sleep(ms).then(work);
    return new Promise((resolve) => {
      const answer = () => void (life === this.life && resolve(result));
      result.then(answer, answer);
    });
  }

  kill(): void {
    this.life++;
    this.#isKilling = true;
  }

  /** Lets time pass until `story` is over. */
  async run(story: Promise<void>): Promise<void> {
    let isOver = false;
    const end = () => void (isOver = true);
    story.then(end, end);
    for (;;) {
      await new Promise(setImmediate);
      if (isOver) return story;
      if (this.#isKilling) this.#dropDaemonsTimers();
      timers.next();
    }
  }

  #dropDaemonsTimers(): void {
    const now = Date.now();
    this.#isKilling = false;
    timers.reset();
    timers.setSystemTime(now);
    for (const appointment of this.#agenda) this.#arm(appointment);
  }

  #arm(appointment: Appointment): void {
    setTimeout(() => {
      this.#agenda.delete(appointment);
      appointment.act();
    }, appointment.at - Date.now());
  }
}
