import { covers } from '../authentication.ts';
import { timestamp } from '../model/records.ts';
import { found } from '../model/refusal.ts';
import { ensureUser, issueToken, type Installation } from '../model/site.ts';
import { fill, identity } from './fields.ts';
import { repositoryRoute, type Call, type Route } from './route.ts';
import { userView } from './users.ts';

const TOKEN_LIFE_MS = 3_600_000;
const permissions = { ...fill('contents issues pull_requests', 'write'), ...fill('actions checks statuses', 'read') };
const common = { permissions, events: [], ...fill('created_at updated_at', '2020-01-01T00:00:00Z') };

const routes: readonly Route[] = [
  {
    method: 'GET',
    path: '/app',
    handle(call) {
      const { id, slug } = found(call.caller.app);
      const links = fill('html_url external_url', `${call.url}/apps/${slug}`);
      const owner = userView(call, 'app-owner');
      return { body: { ...identity('A', id), ...common, ...links, slug, name: slug, description: null, owner } };
    },
  },

  repositoryRoute('GET', '/installation', (call) => {
    const { id, appId, owner } = installationOf(call, (one) => covers(one, call.state.slug));
    return {
      body: {
        ...common,
        id,
        app_id: appId,
        app_slug: call.caller.app?.slug,
        // GitHub's description wants it to be a user and an enterprise at once.
        account: { ...userView(call, owner), ...fill('name slug', owner), ...fill('created_at updated_at', null) },
        target_id: ensureUser(call.site, owner).id,
        target_type: 'User',
        repository_selection: 'all',
        access_tokens_url: `${call.apiUrl}/app/installations/${id}/access_tokens`,
        repositories_url: `${call.apiUrl}/installation/repositories`,
        html_url: `${call.url}/settings/installations/${id}`,
        ...fill('single_file_name suspended_by suspended_at', null),
      },
    };
  }),

  {
    method: 'POST',
    path: '/app/installations/{installation_id}/access_tokens',
    handle(call) {
      const installation = installationOf(call, ({ id }) => id === Number(call.params['installation_id']));
      const expiresAt = Date.parse(timestamp()) + TOKEN_LIFE_MS;
      const token = issueToken(call.site, ensureUser(call.site, call.login), { installation, expiresAt });
      const body = { token, expires_at: new Date(expiresAt).toISOString(), permissions, repository_selection: 'all' };
      return { status: 201, body };
    },
  },
];

export const appRoutes: readonly Route[] = routes.map((route) => ({ ...route, only: 'app' }));

function installationOf({ site, caller }: Call, fits: (installation: Installation) => boolean): Installation {
  return found(site.installations.find((one) => one.appId === caller.app?.id && fits(one)));
}
