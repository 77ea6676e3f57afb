import type { CAC } from 'cac';

export function dashboardCommands(_cli: CAC): void {}
