import { hash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import pg from 'pg';
import { linesOf, recordIn } from './jsonl/lines.ts';

export interface Synced {
  added: number;
  /** Those that the table had already. */
  known: number;
  unreadable: number;
  /** The number of the first such line. */
  firstUnreadable?: number;
}

const CONNECT_TIMEOUT_MS = 10_000;
const BATCH_BYTES = 2 ** 20;
/** Identical records share a second, so they lie close together. They are counted over at least this many lines. */
const WINDOW = 50_000;

// The key opens with the time, so that one index serves queries too and is filled in order.
const CREATE = `
  create table analytics_events (
    record_hash bytea not null,
    occurrence integer not null,
    ts timestamptz not null,
    repo text,
    issue bigint,
    event text not null,
    stage text,
    record jsonb not null,
    primary key (ts, record_hash, occurrence)
  )`;

const INSERT = `
  insert into analytics_events (record_hash, occurrence, ts, repo, issue, event, stage, record)
  select decode(hash, 'hex'), occurrence, ts, record->>'repo', issue, record->>'event', record->>'stage', record
  from jsonb_to_recordset($1) as given (hash text, occurrence integer, ts timestamptz, issue bigint, record jsonb)
  on conflict (ts, record_hash, occurrence) do nothing`;

/** Loads a file's records into `analytics_events`. Each batch is committed, so a sync that is cut short loses nothing. */
export async function syncToPostgres(file: FileHandle, connectionString: string): Promise<Synced> {
  const client = new pg.Client({ connectionString, connectionTimeoutMillis: CONNECT_TIMEOUT_MS, keepAlive: true });
  // A lost connection also fails the query that is under way, or the next.
  client.on('error', () => {});
  try {
    await client.connect();
    // Two syncs take turns, or they would race to make the table and could deadlock over rows.
    await client.query(`select pg_advisory_lock(hashtext('analytics_events'))`);
    // Asked first, since `if not exists` needs the right to create tables even when there is one.
    const { rowCount: exists } = await client.query(`select where to_regclass('analytics_events') is not null`);
    if (!exists) await client.query(CREATE);

    const synced: Synced = { added: 0, known: 0, unreadable: 0 };
    for await (const rows of batchesOf(file, synced)) {
      const added = (await client.query(INSERT, [storable(JSON.stringify(rows))])).rowCount ?? 0;
      synced.added += added;
      synced.known += rows.length - added;
    }
    return synced;
  } finally {
    await client.end();
  }
}

async function* batchesOf(file: FileHandle, synced: Synced): AsyncGenerator<object[]> {
  const occurrenceOf = occurrences();
  let rows: object[] = [];
  let [number, bytes] = [0, 0];
  for await (const lines of linesOf(file)) {
    for (const line of lines) {
      number++;
      bytes += line.length;
      const text = line.toString().trim();
      const record = recordIn(text);
      if (typeof record?.['event'] === 'string') {
        const digest = hash('sha256', text);
        const issue = Number.isSafeInteger(record['issue']) ? record['issue'] : undefined;
        rows.push({
          hash: digest,
          occurrence: occurrenceOf(digest),
          ts: new Date(record.ts).toISOString(),
          issue,
          record,
        });
      } else if (text) {
        synced.unreadable++;
        synced.firstUnreadable ??= number;
      }
    }
    if (bytes < BATCH_BYTES) continue;
    yield rows;
    [rows, bytes] = [[], 0];
  }
  yield rows;
}

/** Numbers identical records from 1, so that each is kept, and each only once. Retention removes all of them or none. */
function occurrences(): (digest: string) => number {
  let [recent, older] = [new Map<string, number>(), new Map<string, number>()];
  return (digest) => {
    if (recent.size >= WINDOW) [recent, older] = [new Map<string, number>(), recent];
    const occurrence = (recent.get(digest) ?? older.get(digest) ?? 0) + 1;
    recent.set(digest, occurrence);
    return occurrence;
  };
}

/** PostgreSQL has no way to hold a NUL or half of a surrogate pair, which are all that `JSON.stringify` spells so. */
function storable(json: string): string {
  return json.replaceAll(/\\\\|\\u(0000|d[89a-f]..)/g, (escape, refused?: string) => (refused ? '\ufffd' : escape));
}
