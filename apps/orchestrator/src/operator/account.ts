import { ALLOWED_ISSUE_AUTHORS, HITL_HANDLE, type RepositorySetup } from '@org/engine';
import { failedWith, sameName, type Account } from '@org/github';
import { messageOf } from '@org/telemetry';
import { fail, warn, type Finding } from './finding.ts';

/** Whom we are to GitHub, once it has shown us the repository. */
export async function accountOf({ github }: RepositorySetup): Promise<Account> {
  const account = await github.client.viewer();
  await github.describe();
  return account;
}

/** A request that failed, with what to do about it. */
export function refusalOf(error: unknown, slug: string): Finding {
  const cause = messageOf(error);
  if (failedWith(error, 'gone')) {
    const fix = 'Check the name, and give the account and its token access to that repository.';
    return fail(`GitHub has no repository ${slug} that the token can see.`, fix);
  }
  if (failedWith(error, 'unauthorized')) {
    // These messages end in their own remedy.
    const [, what = cause, fix = 'Renew the credentials.'] = /^(.*\.) (\p{Lu}.*)$/u.exec(cause) ?? [];
    return fail(what, fix);
  }
  if (failedWith(error, 'rate_limited')) return fail(cause, 'Try again when the limit has lifted.');
  if (failedWith(error, 'refused')) {
    return fail(
      cause,
      "Grant the token that permission, and the organisation's approval or single sign-on if it asks.",
    );
  }
  return fail(cause, 'Check the network, and GITHUB_SERVER_URL or GITHUB_API_URL.');
}

export function selfMention({ settings }: Pick<RepositorySetup, 'settings'>, { login }: Account): Finding[] {
  const pinged = settings.ifValid(HITL_HANDLE) ?? settings.ifValid(ALLOWED_ISSUE_AUTHORS) ?? [];
  if (!pinged.some((handle) => sameName(handle, login))) return [];
  return [
    warn(
      `The token is ${login}'s, and ${login} is to be pinged. GitHub does not notify you of your own mentions, ` +
        'and you cannot approve your own pull requests.',
      'Use the token of a bot account, or a GitHub App.',
    ),
  ];
}
