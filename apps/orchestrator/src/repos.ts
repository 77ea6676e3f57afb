import { messageOf } from '@org/telemetry';
export interface RepoEntry {
  readonly slug: string;
  readonly clone: string;
  readonly baseBranch: string;
  readonly remote: string;
  readonly limit?: number;
}

export function parseSlug(text: string): string {
  if (!/^\w[\w-]*\/(?!\.\.?$)[\w.-]+$/.test(text)) throw new Error(`"${text}" is not of the form owner/name`);
  return text;
}

/** Throws one error that names every bad entry. */
export function parseRepos(text: string): RepoEntry[] {
  const lines = text
    .split(/[;\n]/)
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith('#'));
  const entries: RepoEntry[] = [];
  const faults = lines.length === 0 ? ['it has no entries'] : [];
  for (const [index, line] of lines.entries()) {
    try {
      const entry = parseEntry(line);
      if (entries.some(({ slug }) => slug.toLowerCase() === entry.slug.toLowerCase()))
        throw new Error(`${entry.slug} is listed twice`);
      entries.push(entry);
    } catch (error) {
      faults.push(`in entry ${index + 1}, ${messageOf(error)}`);
    }
  }
  if (faults.length > 0) throw new Error(faults.join('; '));
  return entries;
}

function parseEntry(line: string): RepoEntry {
  const fields = line.split('|').map((field) => field.trim());
  const [slug = '', clone = '', baseBranch = '', remote = 'origin', limit] = fields;
  if (fields.length < 3 || fields.length > 5) throw new Error(`there must be 3 to 5 fields, not ${fields.length}`);
  if (fields.includes('')) throw new Error('a field is empty');
  if (limit !== undefined && !/^[1-9]\d*$/.test(limit)) throw new Error('the limit is not a whole number, 1 or more');
  return { slug: parseSlug(slug), clone, baseBranch, remote, limit: limit === undefined ? undefined : Number(limit) };
}
