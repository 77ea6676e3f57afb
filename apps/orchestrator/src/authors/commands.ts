import type { CAC } from 'cac';

export function authorsCommands(_cli: CAC): void {}
