import type { Git } from '@org/git';

/** What decides how files are checked out, compared and committed. Any other setting might be a credential. */
const SHAREABLE = [
  /^core\.(?!askpass$|sshcommand$|gitproxy$|worktree$)/,
  /^(extensions|index|feature|filter|diff|merge|rebase|apply)\./,
  /^user\.(name|email)$/,
  /^(remote|branch|submodule)\..+\.(url|fetch|promisor|partialclonefilter|remote|merge|active)$/,
];

/** The sandbox sees only some of the clone's refs, so it would take other worktrees' objects for garbage. */
const NO_COLLECTION = [
  'gc.auto\n0',
  'gc.packrefs\nfalse',
  'maintenance.auto\nfalse',
  'extensions.preciousobjects\ntrue',
];

/** The text of the clone's configuration without its credentials. */
export async function shareableConfig(git: Git): Promise<string> {
  const entries = (await git.text(['config', '--local', '--includes', '--null', '--list'])).split('\0');
  return [...entries, ...NO_COLLECTION]
    .map((entry) => {
      const [key = '', ...lines] = entry.split('\n');
      const isShared = NO_COLLECTION.includes(entry) || SHAREABLE.some((pattern) => pattern.test(key));
      return isShared ? sectionOf(withoutLogin(key), lines.length > 0 ? withoutLogin(lines.join('\n')) : 'true') : '';
    })
    .join('');
}

function withoutLogin(text: string): string {
  return text.replaceAll(/(?<=:\/\/)[^/\s]*@/g, '').replace(/^(https?:[^?]*)\?.*/, '$1');
}

function sectionOf(key: string, value: string): string {
  const [, section, subsection, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/.exec(key) ?? [];
  return `[${section}${subsection === undefined ? '' : ` ${quoted(subsection)}`}]\n\t${name} = ${quoted(value)}\n`;
}

function quoted(text: string): string {
  return `"${text.replaceAll(/["\\]/g, String.raw`\$&`).replaceAll('\n', String.raw`\n`)}"`;
}
