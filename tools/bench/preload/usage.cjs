// Loaded into the CLI. It says which process that is and, at its end, what it used.
const { readFileSync, writeFileSync } = require('node:fs');

const path = process.env.BENCH_USAGE_FILE;
const tell = (facts) => writeFileSync(path, JSON.stringify({ pid: process.pid, ...facts }));

tell({});
process.on('exit', () =>
  tell({ stat: readFileSync('/proc/self/stat', 'utf8'), status: readFileSync('/proc/self/status', 'utf8') }),
);
