// Apart from the package's main entry, since it loads a native addon, which `--help` and `status` have no use for.
export { jsonlWriter } from './append.ts';
export { prune } from './prune.ts';
