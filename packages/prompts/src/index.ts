export * from './commands.ts';
export * from './decomposer.ts';
export * from './developer.ts';
export * from './documentation.ts';
export * from './framing.ts';
export * from './markers.ts';
export * from './quoting.ts';
export { visible } from './visible.ts';
export * from './reviewer.ts';
