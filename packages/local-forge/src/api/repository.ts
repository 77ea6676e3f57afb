import { fill, identity, links } from './fields.ts';
import { repositoryRoute, type RepositoryCall, type Route } from './route.ts';
import { userView } from './users.ts';

const REPOSITORY_LINKS =
  'archive assignees blobs branches collaborators comments commits compare contents contributors deployments ' +
  'downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels ' +
  'languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags ' +
  'teams trees';

export const repositoryRoutes: readonly Route[] = [
  repositoryRoute('GET', '', (call) => ({
    body: { ...repositoryView(call), ...fill('network_count subscribers_count', 0) },
  })),
];

export function repositoryView(call: RepositoryCall): object {
  const { state, api, html } = call;
  const [owner = '', name] = state.slug.split('/');
  return {
    ...identity('R', state.id),
    name,
    full_name: state.slug,
    owner: userView(call, owner),
    default_branch: state.defaultBranch,
    url: api,
    ...fill('html_url svn_url', html),
    ...fill('clone_url git_url ssh_url', `${html}.git`),
    ...links(api, REPOSITORY_LINKS),
    permissions: { admin: false, push: true, pull: true },
    private: state.settings.private,
    has_issues: true,
    ...fill('fork archived disabled has_projects has_wiki has_pages has_downloads has_discussions', false),
    ...fill('description homepage language license mirror_url', null),
    ...fill('forks forks_count stargazers_count watchers watchers_count size', 0),
    ...fill('open_issues open_issues_count', state.items.filter((item) => item.state === 'open').length),
    ...fill('created_at updated_at', state.createdAt),
    pushed_at: state.pushedAt,
  };
}
