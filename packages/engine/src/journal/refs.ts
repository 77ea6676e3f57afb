import { codeBlock } from '@org/prompts';
import type { Effect } from '@org/registry';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { localRefOf } from '../names.ts';
import type { Ensure, Setback } from './ensure.ts';

/** Keeps a commit under a ref of ours: on this host and, if asked, on the remote, where no ref is ever overwritten. */
export function ensureRef(
  { repo, writes }: ClaimedIssue,
  { ref, sha, onRemote, ifRefused }: Extract<Effect, { kind: 'save_ref' }>,
): Ensure {
  const { clone, slug } = repo;
  const local = localRefOf(slug, ref);
  return {
    landed: async () =>
      (await clone.history.resolve(local)) === sha && (!onRemote || (await clone.remote.refTip(ref)) === sha),
    async act() {
      if (!(await clone.history.resolve(sha))) return { why: 'the commit is not on this host' };
      await clone.exclusively(() => clone.git.text(['update-ref', local, sha]));
      if (!onRemote) return undefined;
      const result = await writes.send(() => clone.remote.pushRef(ref, sha, undefined));
      if (result.kind === 'pushed') return undefined;
      return {
        park: ifRefused,
        why: result.kind === 'moved' ? `\`${ref}\` is there already, with another commit.` : codeBlock(result.cause),
      };
    },
  };
}

/** Deletes this host's copy first, and the remote's only while it is still the commit that we put there. */
export async function deleteRef(
  { repo, writes }: ClaimedIssue,
  { ref, sha, ifRefused }: Extract<Effect, { kind: 'delete_ref' }>,
): Promise<Setback | undefined> {
  const { clone, slug } = repo;
  await clone.exclusively(() => clone.git.text(['update-ref', '-d', localRefOf(slug, ref)]));
  if ((await clone.remote.refTip(ref)) !== sha) return undefined;
  const result = await writes.send(() => clone.remote.pushRef(ref, undefined, sha));
  if (result.kind !== 'refused') return undefined;
  if (!ifRefused) throw new Error(`The remote refuses to delete ${ref}: ${result.cause}`);
  return { park: ifRefused, why: `It is \`${ref}\`.\n\n${codeBlock(result.cause)}` };
}

/** Gets the commit that a child was cut from, if this host lacks it and the remote still has it. */
export async function fetchSnapshot({ repo, state }: ClaimedIssue): Promise<void> {
  const { clone, slug } = repo;
  const { late_ancestry_snapshot_ref: ref, late_ancestry_snapshot_sha: sha } = state;
  if (!ref || !sha || (await clone.history.resolve(sha)) || (await clone.remote.refTip(ref)) !== sha) return;
  await clone.exclusively(() => clone.remote.fetch([`+${ref}:${localRefOf(slug, ref)}`]));
}
