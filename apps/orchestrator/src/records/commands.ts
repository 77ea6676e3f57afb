import type { CAC } from 'cac';

export function recordsCommands(_cli: CAC): void {}
