// Runs a Node program outside nx's process tree, and stands in for it there. nx stops a task by signalling the
// leaves of its tree first, which would kill the daemon's agents before the daemon could drain.
import { spawn } from 'node:child_process';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';

const PARENT_CHECK_MS = 500;
// The shell exits at once, which orphans the subshell. That waits for the program and writes its exit code to fd 4.
const ORPHAN = '("$@" 4>&-; echo $? >&4) &';

const shell = spawn('sh', ['-c', ORPHAN, 'sh', process.execPath, ...process.argv.slice(2)], {
  // In a session of its own, Ctrl-C does not reach it either.
  detached: true,
  env: { ...process.env, ORCHESTRATOR_DRAIN_FD: '3' },
  stdio: ['ignore', 'inherit', 'inherit', 'pipe', 'pipe'],
});
const [drain, status] = shell.stdio.slice(3) as [Duplex, Duplex];

// A write fails only when the program has already gone. If this process dies instead, the program reads EOF and drains.
drain.on('error', () => {});
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => drain.write(name));

// When nx is killed outright no signal comes, but this process gets a new parent.
const parent = process.ppid;
setInterval(() => {
  if (process.ppid !== parent) drain.end();
}, PARENT_CHECK_MS);

const code = Number.parseInt(await text(status), 10);
process.exit(Number.isNaN(code) ? 1 : code);
