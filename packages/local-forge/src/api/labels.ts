import * as v from 'valibot';
import { addLabels, createLabel, DEFAULT_LABELS, editLabel, removeLabel, replaceLabels } from '../model/labels.ts';
import { findLabel, itemOf } from '../model/lookup.ts';
import { found } from '../model/refusal.ts';
import { identity } from './fields.ts';
import { paged } from './listing.ts';
import { bodyOf, repositoryRoute, type Reply, type RepositoryCall, type Route } from './route.ts';

const nameOnly = v.pipe(
  v.object({ name: v.string() }),
  v.transform(({ name }) => name),
);
export const labelNames = v.array(v.union([v.string(), nameOnly]));
const wrappedNames = v.pipe(
  v.object({ labels: labelNames }),
  v.transform(({ labels }) => labels),
);
const names = v.union([labelNames, wrappedNames]);
const appearance = { color: v.optional(v.string()), description: v.optional(v.string()) };

export const labelRoutes: readonly Route[] = [
  repositoryRoute('GET', '/labels', (call) => paged(call, call.state.labels, ({ name }) => labelView(call, name))),

  repositoryRoute('POST', '/labels', (call) => {
    const { name } = createLabel(call.store, bodyOf(call, v.object({ name: v.string(), ...appearance })));
    return { status: 201, body: labelView(call, name) };
  }),

  repositoryRoute('PATCH', '/labels/{name}', (call) => {
    const { new_name, ...edit } = bodyOf(call, v.object({ new_name: v.optional(v.string()), ...appearance }));
    const { name } = editLabel(call.store, found(call.params['name']), { ...edit, name: new_name });
    return { body: labelView(call, name) };
  }),

  repositoryRoute('POST', '/issues/{issue_number}/labels', (call) => {
    addLabels(call.store, call.login, call.number, bodyOf(call, names));
    return labelsNow(call);
  }),

  repositoryRoute('PUT', '/issues/{issue_number}/labels', (call) => {
    replaceLabels(call.store, call.login, call.number, bodyOf(call, names));
    return labelsNow(call);
  }),

  repositoryRoute('DELETE', '/issues/{issue_number}/labels/{name}', (call) => {
    removeLabel(call.store, call.login, call.number, found(call.params['name']));
    return labelsNow(call);
  }),
];

export function labelView({ state, api }: RepositoryCall, name: string): object {
  const label = found(findLabel(state, name));
  return {
    // Labels are never deleted, so a label's place identifies it.
    ...identity('LA', state.id * 10_000 + state.labels.indexOf(label)),
    url: `${api}/labels/${encodeURIComponent(name)}`,
    name,
    color: label.color,
    description: label.description || null,
    archived_at: null,
    archived_by: null,
    default: DEFAULT_LABELS.some((standard) => standard.name === name),
  };
}

function labelsNow(call: RepositoryCall): Reply {
  return { body: itemOf(call.state, call.number).labels.map((name) => labelView(call, name)) };
}
