import type { Redact } from '@org/telemetry';
import type { Hono } from 'hono';
import type { Address } from './address.ts';

/** A file that is switched off has no path. */
export interface RecordFiles {
  readonly analytics?: string;
  readonly audit?: string;
  readonly trajectories?: string;
}

export interface DashboardOptions {
  readonly address: Address;
  /** Without one, the key in the log folder is asked for. */
  readonly token?: string;
  /** Further names that it is reached by, such as a proxy's. */
  readonly hostnames: readonly string[];
  readonly logDirectory: string;
  readonly files: RecordFiles;
  /** The build's folder, which has the pages' script and the worker. */
  readonly dist: string;
  /** Where issues and pull requests have pages of their own. */
  readonly forgeUrl?: string;
  /** In the workflow's order. */
  readonly stages: readonly string[];
  readonly redact: Redact;
  readonly warn: (message: string) => void;
  /** Absent when the dashboard runs by itself. */
  readonly daemon?: { health(): { readonly ok: boolean }; metrics(): Promise<string> };
  /** Local mode's routes, served under `/api/local`. Their presence switches its pages on. */
  readonly local?: Hono;
}
