// GitHub's replies have many required fields that the model has no use for. Names are separated by spaces.

export function identity(kind: string, id: number): { id: number; node_id: string } {
  return { id, node_id: `${kind}_${id}` };
}

export function fill<T>(names: string, value: T): Record<string, T> {
  return Object.fromEntries(names.split(' ').map((name) => [name, value]));
}

export function links(root: string, names: string): Record<string, string> {
  return Object.fromEntries(names.split(' ').map((name) => [`${name}_url`, `${root}/${name}`]));
}

export function hrefs(urls: Readonly<Record<string, string>>): Record<string, { href: string }> {
  return Object.fromEntries(Object.entries(urls).map(([name, href]) => [name, { href }]));
}

/** Every account may write to every repository. */
export function association(author: string | null): string {
  return author === null ? 'NONE' : 'COLLABORATOR';
}
