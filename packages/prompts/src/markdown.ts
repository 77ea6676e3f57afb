import { Parser, type Node } from 'commonmark';

export interface Line {
  readonly text: string;
  /** Whether it is part of a fenced or indented code block. */
  readonly isCode: boolean;
}

/** The parser takes quadratic time over long runs of block syntax, whose middle says nothing about what is code. */
const LONG_RUN = /[ \t>*+.)`#\d-]{65,}/g;

/** Reads the blocks only: inline syntax makes no line code, and takes quadratic time too. */
function blocksOf(markdown: string): Node {
  const parser = Object.assign(new Parser(), { processInlines(): void {} });
  return parser.parse(markdown.replaceAll(LONG_RUN, (run) => run.slice(0, 48) + run.slice(-16)));
}

export function linesOf(markdown: string): Line[] {
  const texts = markdown.split(/\r\n?|\n/);
  const isCode = new Uint8Array(texts.length);
  const walker = blocksOf(markdown).walker();
  for (let step = walker.next(); step; step = walker.next()) {
    if (step.node.type !== 'code_block') continue;
    const [[first], [last]] = step.node.sourcepos;
    isCode.fill(1, first - 1, last);
  }
  return texts.map((text, index) => ({ text, isCode: isCode[index] === 1 }));
}

/** What a line says if it could be a marker or a command: on its own, outside code and quotes. Otherwise it is ''. */
export function spoken({ text, isCode }: Line): string {
  return isCode || /^( {4}|\s*\t|\s*>)/.test(text) ? '' : text.trim();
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
  return lines
    .map(({ text }) => text)
    .join('\n')
    .replace(/^\s*\n/, '')
    .trimEnd();
}

/** Rewrites the prose of a text, and leaves its code blocks as they are. */
export function mapProse(markdown: string, rewrite: (prose: string) => string): string {
  const runs: { isCode: boolean; texts: string[] }[] = [];
  for (const { text, isCode } of linesOf(markdown)) {
    const run = runs.at(-1);
    if (run?.isCode === isCode) run.texts.push(text);
    else runs.push({ isCode, texts: [text] });
  }
  return runs.map(({ isCode, texts }) => (isCode ? texts.join('\n') : rewrite(texts.join('\n')))).join('\n');
}
