// Loaded into the daemon for the simulated day. Work takes its real time, and waiting takes none: whenever the process
// has nothing but timers left, its clock jumps to the next one.
const { subscribe } = require('node:diagnostics_channel');
const { openSync, writeSync } = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
// Loaded now, so that Node's own timeouts stay real.
require('node:child_process');
require('node:https');

const HOUR_MS = 3_600_000;
const file = openSync(process.env.BENCH_CLOCK_FILE, 'r+');
/** What the benchmark reads: the time, and the size of the heap after the last hour's collection. */
const shared = new Float64Array(2);
let [lastTick, lastCollection] = [process.hrtime.bigint(), 0];

setInterval(keepUp, 5).unref();
const clock = require('@sinonjs/fake-timers').install({
  now: Date.now(),
  toFake: ['Date', 'performance', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'],
});
syncBuiltinESMExports();

function keepUp() {
  const elapsedMs = (process.hrtime.bigint() - lastTick) / 1_000_000n;
  lastTick += elapsedMs * 1_000_000n;
  clock.tick(Number(elapsedMs));
  publish();
}

function publish() {
  if (clock.now - lastCollection > HOUR_MS) {
    lastCollection = clock.now;
    globalThis.gc();
    shared[1] = process.memoryUsage().heapUsed;
  }
  shared[0] = clock.now;
  writeSync(file, shared, 0, shared.byteLength, 0);
}

process.on('beforeExit', () => {
  if (clock.countTimers() === 0) return;
  clock.next();
  publish();
  setImmediate(() => {});
});

// A port that is only listening is no work under way.
subscribe('tracing:net.server.listen:asyncEnd', (message) => {
  /** @type {{ server: import('node:net').Server }} */ (message).server.unref();
});
