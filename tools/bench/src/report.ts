import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { misses, type Figure, type Scenario } from './scenario.ts';

function amount(value: number | string | undefined, unit?: string): string {
  if (typeof value !== 'number') return value ?? '';
  const digits = value.toLocaleString('en-US', { maximumFractionDigits: value >= 100 ? 0 : value >= 1 ? 1 : 2 });
  return unit ? `${digits} ${unit}` : digits;
}

export function lineOf(figure: Figure): string {
  const { name, value, unit, target } = figure;
  const verdict = target === undefined ? '' : `target ${amount(target, unit)}, ${misses(figure) ? 'MISSED' : 'met'}`;
  return `  ${name.padEnd(60)}${amount(value, unit).padStart(10)}   ${verdict}`.trimEnd();
}

/** Leaves out the columns that no figure fills. */
function tableOf(figures: readonly Figure[]): string {
  const rows = figures.map((figure) => {
    const { name, value, unit, target, reference } = figure;
    const measured = amount(value, unit) + (misses(figure) ? ' (missed)' : '');
    return [name, measured, amount(target, unit), amount(reference, unit)];
  });
  const line = (cells: string[]): string =>
    `| ${cells.filter((_, column) => rows.some((row) => row[column])).join(' | ')} |`;
  return [['Figure', 'Measured', 'At most', 'Reference'], ['---', '--:', '--:', '--:'], ...rows].map(line).join('\n');
}

function machine(): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `Measured on ${availableParallelism()} cores of ${cpus()[0]?.model}, with ${memory} and Node ${process.versions.node}.`;
}

/** Puts a scenario's table into the page, in place of its last one or else at the end. */
export function writeInto(page: string, { name, title }: Scenario, figures: readonly Figure[]): void {
  const sections = {
    machine: machine(),
    [name]: `### ${title}\n\n\`npm run bench -- ${name}\`\n\n${tableOf(figures)}`,
  };
  let text = readFileSync(page, 'utf8');
  for (const [key, content] of Object.entries(sections)) {
    const section = `<!-- bench: ${key} -->\n${content}\n<!-- /bench -->`;
    const old = new RegExp(`<!-- bench: ${key} -->[^]*?<!-- /bench -->`);
    text = old.test(text) ? text.replace(old, () => section) : `${text}\n${section}\n`;
  }
  writeFileSync(page, text);
}
