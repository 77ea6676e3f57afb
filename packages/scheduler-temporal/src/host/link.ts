import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  WorkflowExecutionAlreadyStartedError,
  WorkflowNotFoundError,
  type Client,
  type Connection,
} from '@temporalio/client';
import {
  bundleWorkflowCode,
  DefaultLogger,
  NativeConnection,
  Runtime,
  Worker,
  type WorkerOptions,
} from '@temporalio/worker';
import { SYNC, timingOf, WORKFLOW, type Activities, type Identity, type Reply, type Report } from '../protocol.ts';
import { causeOf, clientFor, CONNECT_TIMEOUT_MS, unusable } from '../server.ts';
import type { FleetLog, FleetOptions } from './options.ts';

const RESTART_MS = 1000;
/** How long a host that dies in the middle of a workflow task holds up the others. It must cover a replay on a busy host. */
const SHORTEST_TASK_MS = 4000;
const LONGEST_TASK_MS = 20_000;
/** A worker cannot finish shutting down while the server is away. */
const CLOSE_PATIENCE_MS = 2000;

/** The SDK's runtime is one for the process, and so is the bundle. */
let bundled: Promise<{ code: string }> | undefined;

/** This host's line to the coordinator, and its share in running it. The only part that knows Temporal's workers. */
export class Link {
  readonly #closed = new AbortController();
  readonly #client: Client;
  readonly #connection: Connection;
  /** One for each version of the workflow, since none can replay the history of another. */
  readonly #taskQueue: string;
  #workers?: Promise<unknown>;
  #failingSince?: number;

  constructor(
    private readonly options: FleetOptions,
    private readonly identity: Identity,
  ) {
    ({ client: this.#client, connection: this.#connection } = clientFor(options.server));
    const version = createHash('sha256').update(readFileSync(options.workflowPath)).digest('hex').slice(0, 12);
    this.#taskQueue = `${options.server.fleet}-${version}`;
  }

  async open(activities: Activities): Promise<void> {
    const { server, workflowPath, log } = this.options;
    const refuse = (error: unknown): never => {
      throw unusable(server, error);
    };
    await this.#client
      .withDeadline(Date.now() + CONNECT_TIMEOUT_MS, () =>
        this.#client.workflowService.describeNamespace({ namespace: server.namespace }),
      )
      .catch(refuse);
    const workflowBundle = await (bundled ??= bundle(workflowPath, log));
    const native = await NativeConnection.connect(server).catch(refuse);
    const shared = { connection: native, namespace: server.namespace, identity: this.identity.name };
    const coordinating = {
      taskQueue: this.#taskQueue,
      workflowBundle,
      maxCachedWorkflows: 2,
      maxConcurrentWorkflowTaskExecutions: 2,
      // Each poll that a frozen host has left open swallows a task until that times out.
      maxConcurrentWorkflowTaskPolls: 2,
      stickyQueueScheduleToStartTimeout: '1s',
    } as const;
    const receiving = { taskQueue: this.identity.process, activities, maxConcurrentActivityTaskPolls: 1 };
    const running = [coordinating, receiving].map((own) => this.#keepWorking({ ...shared, ...own }));
    this.#workers = Promise.all(running).then(() => native.close());
  }

  async sync(report: Report): Promise<Reply> {
    const handle = this.#client.workflow.getHandle(this.options.server.fleet);
    try {
      const reply = await this.#timed(() => handle.executeUpdate<Reply, [Report]>(SYNC, { args: [report] }));
      this.#failingSince = undefined;
      return reply;
    } catch (error) {
      if (!(error instanceof WorkflowNotFoundError)) {
        await this.#timed(() => this.#endIfOrphaned()).catch(() => {});
        throw error;
      }
      await this.#timed(() => this.#start());
      return this.sync(report);
    }
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await Promise.race([this.#workers?.catch(() => {}), sleep(CLOSE_PATIENCE_MS, undefined, { ref: false })]);
    await this.#connection.close();
  }

  async #start(): Promise<void> {
    const { server, leaseMs } = this.options;
    try {
      await this.#client.workflow.start(WORKFLOW, {
        workflowId: server.fleet,
        taskQueue: this.#taskQueue,
        args: [leaseMs],
        workflowTaskTimeout: Math.round(Math.min(Math.max(leaseMs / 6, SHORTEST_TASK_MS), LONGEST_TASK_MS)),
      });
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    }
  }

  /** After an upgrade, no host may be left to run the old version. Ending it is as safe as a wipe. */
  async #endIfOrphaned(): Promise<void> {
    const { server, leaseMs } = this.options;
    const failingSince = this.#failingSince;
    this.#failingSince = undefined;
    const { taskQueue, runId } = await this.#client.workflow.getHandle(server.fleet).describe();
    this.#failingSince = failingSince ?? Date.now();
    if (taskQueue === this.#taskQueue || Date.now() - this.#failingSince < timingOf(leaseMs).heartbeatMs) return;
    await this.#client.workflow.getHandle(server.fleet, runId).terminate('No host runs this version any more.');
  }

  #timed<T>(call: () => Promise<T>): Promise<T> {
    const deadline = Date.now() + timingOf(this.options.leaseMs).outageMs;
    return this.#client.withDeadline(deadline, call);
  }

  /** A worker outlasts an outage by itself, but not a moment in which its namespace is missing. */
  async #keepWorking(options: WorkerOptions): Promise<void> {
    const { signal } = this.#closed;
    const closed = new Promise((resolve) => signal.addEventListener('abort', resolve));
    while (!signal.aborted) {
      try {
        await (await Worker.create(options)).runUntil(closed);
      } catch (error) {
        this.options.log.debug(`A Temporal worker has stopped: ${causeOf(error)}`);
        await sleep(RESTART_MS, undefined, { signal }).catch(() => {});
      }
    }
  }
}

function bundle(workflowsPath: string, log: FleetLog): Promise<{ code: string }> {
  const logger = new DefaultLogger('WARN', ({ message }) => log.debug(`Temporal: ${message}`));
  // The daemon has its own way of shutting down, and its own log.
  Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging: { filter: 'ERROR', forward: {} } } });
  return bundleWorkflowCode({ workflowsPath, logger });
}
