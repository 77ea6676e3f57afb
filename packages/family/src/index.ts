export * from './facts.ts';
export * from './receipt.ts';
export * from './split.ts';
