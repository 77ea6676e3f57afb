import { Parser, type Node } from 'commonmark';

export interface Line {
  readonly text: string;
  /** A `fence` opens a block of `code`. Blank lines, rules and link definitions are in no block. */
  readonly block?: 'text' | 'html' | 'fence' | 'code';
}

const BLOCKS: Readonly<Record<string, Line['block']>> = {
  paragraph: 'text',
  heading: 'text',
  html_block: 'html',
  code_block: 'code',
};

/** The parser takes quadratic time over long runs of block syntax, whose middle says nothing about what is code. */
const LONG_RUN = /[ \t>*+.)`#\d-]{65,}/g;

/** Reads the blocks only: inline syntax makes no line code, and takes quadratic time too. */
function blocksOf(markdown: string): Node {
  const parser = Object.assign(new Parser(), { processInlines(): void {} });
  return parser.parse(markdown.replaceAll(LONG_RUN, (run) => run.slice(0, 48) + run.slice(-16)));
}

export function linesOf(markdown: string): Line[] {
  const texts = markdown.split(/\r\n?|\n/);
  const blocks = Array.from<Line['block']>({ length: texts.length });
  const walker = blocksOf(markdown).walker();
  for (let step = walker.next(); step; step = walker.next()) {
    const { type, info, sourcepos } = step.node;
    if (!BLOCKS[type]) continue;
    const [[first], [last]] = sourcepos;
    blocks.fill(BLOCKS[type], BLOCKS[type] === 'text' ? last - heightOf(step.node) : first - 1, last);
    if (type === 'code_block' && info !== null) blocks[first - 1] = 'fence';
  }
  return texts.map((text, index) => ({ text, block: blocks[index] }));
}

/** A block's position can take in link definitions above it, which its unparsed content lacks. */
function heightOf(node: Node): number {
  return String(Reflect.get(node, '_string_content')).trimEnd().split('\n').length;
}

function isCode({ block }: Line): boolean {
  return block === 'code' || block === 'fence';
}

/** What a line says if it could be a marker or a command: on its own, outside code and quotes. Otherwise it is ''. */
export function spoken(line: Line): string {
  return isCode(line) || /^( {4}|\s*\t|\s*>)/.test(line.text) ? '' : line.text.trim();
}

/** What a line says, without the bold around its opening `LABEL:`. The rest stays as written. */
export function labelled(line: Line): string {
  return spoken(line).replace(/^(\*\*|__)([A-Za-z]+:?)\1/, '$2');
}

/** A marker's line without the bold and the closing punctuation that agents like to add. */
export function plain(line: Line): string {
  const text = labelled(line)
    .replace(/^[*_]{2,3}/, '')
    .replace(/^([A-Za-z]+: *)(\*\*|__)/, '$1');
  return text.slice(0, text.split('').findLastIndex((character) => !'*_.! '.includes(character)) + 1);
}

export function textOf(lines: readonly Line[]): string {
  return joined(lines)
    .replace(/^\s*\n/, '')
    .trimEnd();
}

/** A text's lines, in alternating runs of prose and of code. */
export function runsOf(markdown: string): { readonly isCode: boolean; readonly lines: readonly Line[] }[] {
  const runs: { isCode: boolean; lines: Line[] }[] = [];
  for (const line of linesOf(markdown)) {
    const run = runs.at(-1);
    if (run?.isCode === isCode(line)) run.lines.push(line);
    else runs.push({ isCode: isCode(line), lines: [line] });
  }
  return runs;
}

export function joined(lines: readonly Line[]): string {
  return lines.map(({ text }) => text).join('\n');
}
