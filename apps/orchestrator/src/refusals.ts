import type { Problem } from '@org/config';

/** Ends the program with status 2, and points to the help. */
export class UsageError extends Error {}

/** Ends the program with status 1. Its message is printed as it is. */
export class CannotStart extends Error {}

/** Stops a command that has problems, with all of them at once. */
export function refuseOver(problems: readonly Problem[], redact: (text: string) => string = String): void {
  if (problems.length > 0) throw new CannotStart(redact(`orchestrator cannot start:${listOf(problems)}`));
}

/** The same for a command that would start nothing. */
export function mendFirst(problems: readonly Problem[]): void {
  if (problems.length > 0) throw new Error(`Mend the settings first:${listOf(problems)}`);
}

function listOf(problems: readonly Problem[]): string {
  return problems.map(({ what, fix }) => `\n- ${what} ${fix}`).join('');
}
