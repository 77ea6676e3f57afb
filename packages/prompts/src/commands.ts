import { linesOf, plain } from './markdown.ts';

export interface CommandLine {
  /** In lower case. */
  readonly word: string;
  readonly argument: string;
}

/** The last `/orchestrator` line of a comment, and whether the comment says anything else. Quotes say nothing. */
export function commandsIn(body: string): { readonly last?: CommandLine; readonly bare: boolean } {
  if (!/\/orchestrator/i.test(body)) return { bare: false };
  const lines = linesOf(body).filter(({ text }) => !/^\s*(>|$)/.test(text));
  const commands = lines.flatMap((line) => {
    const [name, word = '', ...rest] = plain(line).split(/\s+/);
    return name?.toLowerCase() === '/orchestrator' ? [{ word: word.toLowerCase(), argument: rest.join(' ') }] : [];
  });
  const last = commands.at(-1);
  // `continue` takes no argument, so words after it are guidance.
  const saysMore = commands.some(({ word, argument }) => word === 'continue' && argument !== '');
  return { last, bare: last !== undefined && commands.length === lines.length && !saysMore };
}
