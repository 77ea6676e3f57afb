export type { Figure, Scenario } from './scenario.ts';
