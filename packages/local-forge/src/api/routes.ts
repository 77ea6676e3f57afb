import { Refusal } from '../model/refusal.ts';
import { actionRoutes } from './actions.ts';
import { appRoutes } from './apps.ts';
import { checkRoutes } from './checks.ts';
import { commentRoutes } from './comments.ts';
import { issueRoutes } from './issues.ts';
import { labelRoutes } from './labels.ts';
import { pullRoutes } from './pulls.ts';
import { relationRoutes } from './relations.ts';
import { repositoryRoutes } from './repository.ts';
import { reviewRoutes } from './reviews.ts';
import type { Route } from './route.ts';
import { userRoutes } from './users.ts';

export const ROUTES: readonly Route[] = [
  ...userRoutes,
  ...appRoutes,
  ...repositoryRoutes,
  ...labelRoutes,
  ...issueRoutes,
  ...relationRoutes,
  ...commentRoutes,
  ...pullRoutes,
  ...reviewRoutes,
  ...checkRoutes,
  ...actionRoutes,
];

const PATTERNS = ROUTES.map((route) => {
  const source = route.path.replaceAll(/\{(\w+)\}/g, (_, name: string) => `(?<${name}>${patternOf(name)})`);
  return { route, pattern: new RegExp(`^${source}$`) };
});

export function matchRoute(method: string, path: string): { route: Route; params: Record<string, string> } {
  for (const { route, pattern } of PATTERNS) {
    const match = route.method === method && pattern.exec(path);
    if (!match) continue;
    const params = Object.entries(match.groups ?? {}).map(([name, value]) => [name, decoded(value)] as const);
    return { route, params: Object.fromEntries(params) };
  }
  throw new Refusal(404, 'Not Found');
}

function patternOf(parameter: string): string {
  if (/_(id|number)$/.test(parameter)) return String.raw`\d+`;
  return parameter === 'ref' ? '.+' : '[^/]+';
}

function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    throw new Refusal(400, 'Bad Request');
  }
}
