import type { CAC } from 'cac';

export function operatorCommands(_cli: CAC): void {}
