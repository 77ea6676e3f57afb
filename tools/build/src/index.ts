export { build, type BuildOptions } from './build.ts';
export type { Program } from './bundle.ts';
