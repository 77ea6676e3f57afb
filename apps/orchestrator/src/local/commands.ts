import type { CAC } from 'cac';

export function localCommands(_cli: CAC): void {}
