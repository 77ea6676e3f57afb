import type { Line } from './markdown.ts';

/** A piece of Markdown up to `end`, of which only `kept` is shown or needed. */
export interface Cut {
  readonly kept: string;
  readonly end: number;
}

interface Source {
  readonly prose: string;
  /** Each `[label]` that the whole text refers to, in lower case. */
  readonly labels: ReadonlySet<string>;
  /** Closers that the rest of the text is known to lack, so that none is searched for twice. */
  readonly unclosed: Set<string>;
}

/** Space with at most one line break, after which a quote's `>` may be repeated. */
const GAP = String.raw`[ \t]*(?:\n[ \t>]*)?`;
const IN_PARAGRAPH = String.raw`(?!\n[ \t]*\n)`;
const enclosed = (open: string, close: string): string =>
  String.raw`${open}(?:\\[^]|${IN_PARAGRAPH}[^${open}${close}\\])*${close}`;
const TITLE = String.raw`(?:(?=\s)${GAP}(?:${enclosed('"', '"')}|${enclosed("'", "'")}|${enclosed('\\(', '\\)')}))?`;
const balanced = (depth: number): string =>
  String.raw`(?:\\\S|[^\s()\\]${depth > 0 ? String.raw`|\(${balanced(depth - 1)}\)` : ''})*`;
const VALUE = String.raw`(?:[^\s"'=<>\x60]+|"(?:${IN_PARAGRAPH}[^"])*"|'(?:${IN_PARAGRAPH}[^'])*')`;

/** GitHub takes parentheses in an address to this depth. */
const LINK_END = sticky(String.raw`\]\(${GAP}(?![ \t])(<[^<>\n]*>|${balanced(32)})${TITLE}${GAP}\)`);
const DEFINITION = sticky(String.raw`(\[(?:\\[^]|[^[\]\\])+\]):${GAP}(<[^<>\n]*>|\S+)${TITLE}[ \t]*$`);
const FOOTNOTE = sticky(String.raw`(?<=^[ >]*)(\[\^[^\s[\]]+\]):(?:(?!\n[ >]*\[\^)${IN_PARAGRAPH}[^])*`);
const INLINE_TAG = sticky(
  String.raw`(<[a-z][a-z\d-]*)((?:(?=\s)${GAP}[a-z_:][\w:.-]*(?:${GAP}=${GAP}${VALUE})?)+)${GAP}/?>`,
);
/** In a block of HTML a browser's rules apply, under which anything up to the `>` is an attribute. */
const BLOCK_TAG = sticky(String.raw`(</?[a-z][^\s/>]*)((?:=\s*"[^"]*"?|=\s*'[^']*'?|${IN_PARAGRAPH}[^>])*)>?`);
const ADDRESS = /\s(?:href|src)=(?:"[^\s"]*"|'[^\s']*'|[^\s"']+)/i;

/** Reads the syntax that opens at a `<`, a `[` or a `]`, if it is of a kind that can hold text which GitHub does not show. */
export function hiddenAt(source: Source, index: number, block: Line['block']): Cut | undefined {
  const { prose, labels } = source;
  const read = (syntax: RegExp, keep: (first: string, second: string) => string): Cut | undefined => {
    syntax.lastIndex = index;
    const [whole, first = '', second = ''] = syntax.exec(prose) ?? [];
    return whole === undefined ? undefined : { kept: keep(first, second), end: index + whole.length };
  };
  const isUsed = (label: string): boolean => labels.has(label.toLowerCase());

  if (prose[index] === ']') return read(LINK_END, (address) => `](${address})`);
  if (prose[index] === '<') {
    const tag = block === 'html' ? BLOCK_TAG : INLINE_TAG;
    const bare = (name: string, attributes: string): string => `${name}${ADDRESS.exec(attributes)?.[0] ?? ''}>`;
    return commentAt(source, index, block === 'html') ?? read(tag, bare);
  }
  if (prose[index + 1] === '^') {
    const note = read(FOOTNOTE, (label) => label);
    return note && !isUsed(note.kept) ? { ...note, kept: '' } : undefined;
  }
  if (block === 'text') return undefined;
  return read(DEFINITION, (label, address) => (isUsed(label) ? `${label}: ${address}` : ''));
}

/** A comment, or one of the declarations and instructions that a browser takes for one. */
function commentAt({ prose, unclosed }: Source, index: number, inBlock: boolean): Cut | undefined {
  const opening = inBlock ? /^<(!--|[!?]|\/(?![a-z]))/i : /^<(!--|\?|!(?=[a-z]|\[CDATA\[))/i;
  const [, opener] = opening.exec(prose.slice(index, index + 9)) ?? [];
  if (!opener) return undefined;
  const closer = opener === '!--' ? '-->' : opener === '?' && !inBlock ? '?>' : '>';
  const end = unclosed.has(closer) ? -1 : prose.indexOf(closer, index + 1 + opener.length);
  if (end >= 0) return { kept: '', end: end + closer.length };
  unclosed.add(closer);
  // One that is never closed hides the rest only in a block of HTML.
  return inBlock ? { kept: '', end: prose.length } : undefined;
}

function sticky(pattern: string): RegExp {
  return new RegExp(pattern, 'imy');
}
