import type { RepositorySetup } from '@org/engine';
import { checksOf, type Account } from '@org/github';
import { messageOf } from '@org/telemetry';
import * as v from 'valibot';
import { accountOf, refusalOf, selfMention } from '../account.ts';
import { fail, note, ok, warn, type Finding } from '../finding.ts';

const APP_WRITES = { contents: 'Contents', issues: 'Issues', pull_requests: 'Pull requests' };

const features = v.object({ archived: v.optional(v.boolean(), false), has_issues: v.optional(v.boolean(), true) });

export interface Access {
  readonly findings: readonly Finding[];
  /** Whether the API and git both answer, which the checks that follow need. */
  readonly isReachable: boolean;
}

/** What the token can do in a repository, found out by reading alone. */
export async function checkAccess(setup: RepositorySetup): Promise<Access> {
  const { slug } = setup;
  let account: Account;
  try {
    account = await accountOf(setup);
  } catch (error) {
    return { findings: [refusalOf(error, slug)], isReachable: false };
  }
  const asked = (check: Promise<Finding[]>): Promise<Finding[]> => check.catch((error) => [refusalOf(error, slug)]);
  const findings = [
    ok(`GitHub knows the token as ${account.login}.`),
    ...selfMention(setup, account),
    ...(await asked(checkFeatures(setup))),
    ...(await asked(checkPermissions(setup))),
  ];
  const tip = await tipOfBase(setup);
  if (typeof tip !== 'string') return { findings: [...findings, tip], isReachable: false };
  findings.push(
    ok(`The clone at ${setup.clone.options.directory} can fetch ${setup.baseBranch}.`),
    await checkPush(setup, account),
    ...(await asked(checkCi(setup, tip))),
  );
  return { findings, isReachable: true };
}

async function checkFeatures({ github, slug }: RepositorySetup): Promise<Finding[]> {
  // The client keeps one reading for each address, and `describe` has taken that of the bare one.
  const { archived, has_issues: hasIssues } = await github.client.get(`${github.path}?features`, features);
  return [
    ...(archived ? [fail(`${slug} is archived.`, 'Unarchive it in its settings on GitHub.')] : []),
    ...(hasIssues ? [] : [fail(`${slug} has issues switched off.`, 'Tick Issues in its settings on GitHub.')]),
  ];
}

async function checkPermissions({ github, slug }: RepositorySetup): Promise<Finding[]> {
  const { client, path } = github;
  const granted = await client.credential.permissions?.(slug);
  if (granted) {
    const missing = Object.entries(APP_WRITES).flatMap(([key, name]) => (granted[key] === 'write' ? [] : name));
    if (missing.length === 0) return [ok('The App can write contents, issues and pull requests.')];
    const fix = "Grant that in the App's settings, and accept the change in its installation.";
    return [fail(`The App cannot write ${missing.join(', ')}.`, fix)];
  }
  for (const list of ['issues', 'pulls']) await client.get(`${path}/${list}?per_page=1`, v.array(v.unknown()));
  const isFineGrained = (await client.credential.token()).startsWith('github_pat_');
  const doubt = 'Only a write would show whether a fine-grained token can write them. See that it has both.';
  return [ok('It can read issues and pull requests.'), ...(isFineGrained ? [note(doubt)] : [])];
}

async function tipOfBase({ clone, baseBranch, slug }: RepositorySetup): Promise<string | Finding> {
  try {
    const tip = (await clone.remoteHeads([baseBranch])).get(baseBranch);
    return (
      tip ?? fail(`${slug} has no branch "${baseBranch}".`, 'Name one that it has: orchestrator init --base <branch>')
    );
  } catch (error) {
    const fix = 'Mend what git names. The token must be able to read Contents, and the clone must be writable.';
    return fail(`The clone cannot fetch from ${slug}.`, fix, messageOf(error));
  }
}

async function checkPush({ clone, slug }: RepositorySetup, { login }: Account): Promise<Finding> {
  try {
    await clone.remote.checkPushAccess();
    return ok('It can push.');
  } catch (error) {
    const fix = `Give ${login} write access to it, and the token write access to Contents (or the repo scope).`;
    return fail(`It cannot push to ${slug}.`, fix, messageOf(error));
  }
}

async function checkCi({ github }: RepositorySetup, tip: string): Promise<Finding[]> {
  if ((await checksOf(github, tip)) !== 'forbidden') return [ok('It can read the results of CI.')];
  return [warn('It cannot read the results of CI.', 'Give the token read access to Actions and Commit statuses.')];
}
