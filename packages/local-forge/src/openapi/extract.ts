// Rewrites fixtures/github-openapi.json with the replies of the routes that the forge serves.
// Usage: npx tsx packages/local-forge/src/openapi/extract.ts <@octokit/openapi>/generated/api.github.com.json
import { readFileSync, writeFileSync } from 'node:fs';
import { ROUTES } from '../api/routes.ts';

const ANNOTATIONS = new Set(['description', 'title', 'example', 'examples', 'default', 'deprecated', 'discriminator']);

type Schema = Record<string, unknown>;

interface Response {
  readonly $ref?: string;
  readonly content?: Record<string, { schema: Schema } | undefined>;
}

interface Description {
  readonly info: { version: string };
  readonly paths: Record<string, Record<string, { responses: Record<string, Response> } | undefined> | undefined>;
  readonly components: { schemas: Record<string, Schema>; responses: Record<string, Response> };
}

const source = process.argv[2];
if (!source) throw new Error('Give the path of generated/api.github.com.json in @octokit/openapi.');
const description = JSON.parse(readFileSync(source, 'utf8')) as Description;
const definitions = new Map<string, Schema>();

function named<T>(components: Record<string, T>, reference: string): [name: string, component: T] {
  const name = reference.slice(reference.lastIndexOf('/') + 1);
  const component = components[name];
  if (!component) throw new Error(`The description lacks ${reference}.`);
  return [name, component];
}

function mapValues<T, U>(record: Record<string, T>, map: (value: T) => U): Record<string, U> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));
}

/** From OpenAPI 3.0's dialect to JSON Schema, where `nullable` does not exist. */
function convert({ nullable, ...schema }: Schema): Schema {
  const kept = Object.entries(schema).filter(([key]) => !ANNOTATIONS.has(key) && !key.startsWith('x-'));
  const converted = Object.fromEntries(kept.map(([key, value]) => [key, convertKeyword(key, value)]));
  if (!nullable) return converted;
  const isPlain = Object.keys(converted).every((key) => key === 'type' || key === 'format') && 'type' in converted;
  return isPlain ? { ...converted, type: [converted['type'], 'null'] } : { anyOf: [{ type: 'null' }, converted] };
}

function convertKeyword(keyword: string, value: unknown): unknown {
  switch (keyword) {
    case '$ref':
      return define(value as string);
    case 'properties':
      return mapValues(value as Record<string, Schema>, convert);
    case 'allOf':
    case 'anyOf':
    case 'oneOf':
      return (value as Schema[]).map(convert);
    case 'items':
    case 'additionalProperties':
      return typeof value === 'object' ? convert(value as Schema) : value;
    default:
      return value;
  }
}

function define(reference: string): string {
  const [name, schema] = named(description.components.schemas, reference);
  if (!definitions.has(name)) {
    // Reserved first, since a schema may refer to itself.
    definitions.set(name, {});
    definitions.set(name, convert(schema));
  }
  return `#/definitions/${name}`;
}

/** Null for a reply with no documented body. */
function bodyOf(response: Response): Schema | null {
  const { content } = response.$ref ? named(description.components.responses, response.$ref)[1] : response;
  const schema = content?.['application/json']?.schema;
  return schema ? convert(schema) : null;
}

/** One entry a line keeps the file small and its diffs readable. */
function lines(entries: readonly (readonly [string, unknown])[]): string {
  const rows = entries.map(([key, value]) => `${JSON.stringify(key)}: ${JSON.stringify(value)}`);
  return `{\n${rows.toSorted().join(',\n')}\n}`;
}

const replies = ROUTES.map(({ method, path }) => {
  const operation = description.paths[path]?.[method.toLowerCase()];
  if (!operation) throw new Error(`GitHub has no ${method} ${path}.`);
  return [`${method} ${path}`, mapValues(operation.responses, bodyOf)] as const;
});
const credit = `Extracted from @octokit/openapi ${description.info.version} (MIT); see github-openapi.LICENSE.`;
writeFileSync(
  new URL('../../fixtures/github-openapi.json', import.meta.url),
  `{\n"source": "${credit}",\n"replies": ${lines(replies)},\n"definitions": ${lines([...definitions])}\n}\n`,
);
