import { createServer } from 'node:http';
import { linkTo, listenAt, obstacleToServing } from './address.ts';
import type { Handler } from './app.ts';
import { keyIn } from './key.ts';
import type { DashboardOptions } from './options.ts';

export interface Dashboard {
  readonly url: string;
  /** What a person opens. It carries the key, but never the operator's own token. */
  readonly link: string;
  readonly key: string;
  close(): Promise<void>;
}

/** Opens the port and nothing more: all the rest is loaded when the first request comes. */
export async function listen(options: DashboardOptions): Promise<Dashboard> {
  const { address, token } = options;
  const obstacle = obstacleToServing(address, token);
  if (obstacle) throw new Error(`${obstacle.what} ${obstacle.fix}`);
  const key = token ?? keyIn(options.logDirectory);

  let loading: Promise<Handler> | undefined;
  const server = createServer((request, response) => {
    loading ??= import('./app.ts').then(({ handlerFor }) => handlerFor(options, key));
    loading
      .then((handler) => handler.answer(request, response))
      .catch((error: unknown) => {
        options.warn(`The dashboard could not be loaded: ${String(error)}`);
        response.destroy();
      });
  });
  const bound = await listenAt(server, address);
  server.on('error', (error) => options.warn(`The dashboard missed a connection: ${error.message}`));
  return {
    url: linkTo(bound),
    key,
    link: linkTo(bound, token === undefined ? key : undefined),
    async close() {
      server.close().closeAllConnections();
      await loading?.then((handler) => handler.close()).catch(() => {});
    },
  };
}
