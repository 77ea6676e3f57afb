import type { Actor } from '../model/records.ts';
import { ensureUser } from '../model/site.ts';
import { fill, identity, links } from './fields.ts';
import type { Route, Services } from './route.ts';

const USER_LINKS = 'followers following gists starred subscriptions organizations repos events received_events';
const JOINED_AT = '2020-01-01T00:00:00Z';

export const userRoutes: readonly Route[] = [
  {
    method: 'GET',
    path: '/user',
    only: 'user',
    handle: (call) => ({
      body: {
        ...userView(call, call.login),
        ...fill('name company blog location email hireable bio', null),
        ...fill('public_repos public_gists followers following', 0),
        ...fill('created_at updated_at', JOINED_AT),
      },
    }),
  },
];

export function userView({ site, url, apiUrl }: Services, actor: Actor): object | null {
  if (actor === null) return null;
  const { id, login, bot } = ensureUser(site, actor);
  const name = encodeURIComponent(login);
  return {
    login,
    ...identity('U', id),
    type: bot ? 'Bot' : 'User',
    site_admin: false,
    gravatar_id: '',
    avatar_url: `${url}/${name}.png`,
    html_url: `${url}/${name}`,
    url: `${apiUrl}/users/${name}`,
    ...links(`${apiUrl}/users/${name}`, USER_LINKS),
  };
}
