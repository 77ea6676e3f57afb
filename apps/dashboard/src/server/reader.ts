import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Queries } from '../worker/queries.ts';
import type { RecordFiles } from './options.ts';

const IDLE_MS = 5 * 60_000;

export interface Question {
  readonly name: keyof Queries;
  readonly argument: unknown;
}

export type Reply = { readonly answer: unknown } | { readonly error: string };

interface Thread {
  readonly worker: Worker;
  /** It replies in the order in which it was asked. */
  readonly waiting: ((reply: Reply) => void)[];
  readonly idle: NodeJS.Timeout;
}

/** Reads the record files on a thread of its own, which lives only while somebody is looking. */
export class Reader {
  #thread: Thread | undefined;

  constructor(
    private readonly dist: string,
    private readonly files: RecordFiles,
  ) {}

  async ask<Name extends keyof Queries>(
    name: Name,
    argument: Parameters<Queries[Name]>[0],
  ): Promise<ReturnType<Queries[Name]>> {
    const { worker, waiting, idle } = (this.#thread ??= this.#start());
    idle.refresh();
    worker.postMessage({ name, argument } satisfies Question);
    const reply = await new Promise<Reply>((resolve) => waiting.push(resolve));
    if ('error' in reply) throw new Error(reply.error);
    return reply.answer as ReturnType<Queries[Name]>;
  }

  async close(): Promise<void> {
    const thread = this.#thread;
    this.#thread = undefined;
    await thread?.worker.terminate();
  }

  #start(): Thread {
    const worker = new Worker(join(this.dist, 'dashboard-worker.js'), { workerData: this.files });
    const thread: Thread = { worker, waiting: [], idle: setTimeout(() => void this.close(), IDLE_MS).unref() };
    let cause = 'it was stopped';
    worker.on('message', (reply: Reply) => thread.waiting.shift()?.(reply));
    worker.on('error', (error) => (cause = error.message));
    worker.on('exit', () => {
      clearTimeout(thread.idle);
      if (this.#thread === thread) this.#thread = undefined;
      for (const settle of thread.waiting) settle({ error: `The records could not be read: ${cause}.` });
    });
    return thread;
  }
}
