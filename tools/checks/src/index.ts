export { checkGuarantees } from './guarantees/check.ts';
export { checkLayers } from './layers/check.ts';
