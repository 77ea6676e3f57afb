import { Client, Connection, isGrpcServiceError, type TLSConfig } from '@temporalio/client';

/** Where a fleet meets. */
export interface Server {
  readonly address: string;
  readonly namespace: string;
  /** The id of its workflow. */
  readonly fleet: string;
  readonly apiKey?: string;
  readonly tls: TLSConfig | false;
}

export const CONNECT_TIMEOUT_MS = 10_000;

/** It connects at its first request, and again whenever it has to. */
export function clientFor({ address, namespace, apiKey, tls }: Server): { client: Client; connection: Connection } {
  const connection = Connection.lazy({
    address,
    apiKey,
    tls,
    connectTimeout: CONNECT_TIMEOUT_MS,
    // Callers retry, against the time that their lease has left.
    interceptors: [],
    // gRPC's own ceiling is two minutes, which would turn a short outage into a long one.
    channelArgs: { 'grpc.max_reconnect_backoff_ms': 1000 },
  });
  return { client: new Client({ connection, namespace }), connection };
}

/** The SDK wraps what the server said in errors that say less. */
export function causeOf(error: unknown): string {
  if (isGrpcServiceError(error)) return error.details;
  if (!(error instanceof Error)) return String(error);
  return error.cause === undefined ? error.message : causeOf(error.cause);
}

export function unusable({ address }: Server, error: unknown): Error {
  const cause = causeOf(error).replace(/[.\s]*(Resolution note:\s*)?$/, '');
  return new Error(
    `Temporal at ${address} cannot be used: ${cause}. Check TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE, and the key and TLS settings.`,
  );
}
