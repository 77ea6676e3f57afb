import { VERIFY_COMMANDS } from '@org/delivery';
import { ALLOWED_ISSUE_AUTHORS, tryOut, wouldStart, type RepositorySetup, type TriedStep } from '@org/engine';
import { messageOf } from '@org/telemetry';
import { counted, oneLine } from '../../terminal.ts';
import { refusalOf } from '../account.ts';
import { fail, note, ok, warn, type Finding } from '../finding.ts';

const MOST_ISSUES = 50;
const LAST_LINES = 15;

/** The issues that a start would spend money on. */
export async function checkPickup(setup: RepositorySetup): Promise<Finding[]> {
  const authors = setup.settings.ifValid(ALLOWED_ISSUE_AUTHORS);
  if (!authors) return [note(`Not checked, for want of ${ALLOWED_ISSUE_AUTHORS.name}: what a start would pick up.`)];
  try {
    const { starting, refusal } = await wouldStart(setup);
    if (starting.length === 0)
      return [ok(`A start would pick up nothing until ${authors.join(' or ')} opens an issue.`)];
    const rows = starting.slice(0, MOST_ISSUES).map(({ number, title }) => `#${number} ${oneLine(title, 100)}`);
    const list = [...rows, ...(starting.length > rows.length ? ['and more'] : [])].join('\n');
    const amount = counted(starting.length, starting.some(({ isPull }) => isPull) ? 'item' : 'issue');
    if (!refusal) return [ok(`A start would pick up ${amount}. Label any that should wait "backlog".`, list)];
    const what = `The first start would be refused, since it would pick up ${amount} at once.`;
    return [fail(what, refusal.slice(refusal.lastIndexOf('To go on')), list)];
  } catch (error) {
    return [refusalOf(error, setup.slug)];
  }
}

/** Runs the hooks and the verify commands on the base, where an issue's would run. */
export async function checkCommands(setup: RepositorySetup, signal: AbortSignal): Promise<Finding[]> {
  const isConfined = !!setup.clone.options.sandbox;
  try {
    const steps = await tryOut(setup, signal);
    const worktree = ok(`A worktree of ${setup.baseBranch} can be made${isConfined ? ' in the sandbox' : ''}.`);
    return [worktree, ...steps.map((step) => findingOf(step, isConfined))];
  } catch (error) {
    const fix = `Let this user write to the clone and to ${setup.worktreesDirectory}, or set WORKTREES_DIR.`;
    return [fail('A scratch worktree cannot be used.', fix, messageOf(error))];
  }
}

export function withoutVerification(isLocal: boolean): Finding {
  const how = isLocal ? "VERIFY_COMMANDS='npm test' orchestrator local" : "orchestrator init --verify 'npm test'";
  const fix = `Give it your tests: ${how}`;
  return warn(`${VERIFY_COMMANDS.name} is not set, so an approval rests on the reviewer's word.`, fix);
}

function findingOf({ setting, command, exitCode, timedOut, output }: TriedStep, isConfined: boolean): Finding {
  if (exitCode === 0 && !timedOut) return ok(`${setting}: ${command}`);
  const tail = output.trimEnd().split('\n').slice(-LAST_LINES).join('\n');
  const verifies = setting === VERIFY_COMMANDS.name;
  if (timedOut) {
    const limit = verifies ? 'VERIFY_TIMEOUT' : 'WORKTREE_HOOK_TIMEOUT';
    return fail(`${setting}: ${command} ran out of time.`, `Raise ${limit}, or have the command end by itself.`, tail);
  }
  const needs = [
    ...(verifies ? ['installs in WORKTREE_SETUP_COMMANDS'] : []),
    ...(isConfined ? ['paths in SANDBOX_READ or SANDBOX_WRITE'] : []),
    'variables in PASS_ENV',
  ];
  const fix = `Make it pass in a fresh checkout of the base. Name what it needs: ${needs.join('; ')}.`;
  return fail(`${setting}: ${command} exited with ${exitCode}.`, fix, tail);
}
