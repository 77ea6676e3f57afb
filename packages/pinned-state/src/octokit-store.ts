import type { CommentStore, StoredComment } from './pinned-comment.ts';

/** The part of an Octokit that the store uses. */
export interface OctokitLike {
  request(route: string, parameters: Record<string, unknown>): Promise<{ data: unknown; headers: { link?: string } }>;
}

export interface Thread {
  readonly owner: string;
  readonly repo: string;
  /** The number of an issue or a pull request. */
  readonly issue: number;
  /** The login that the Octokit acts as: `<slug>[bot]` for an App. Nobody else's comments are believed. */
  readonly author: string;
}

interface ApiComment {
  readonly id: number;
  readonly body?: string;
  readonly issue_url: string;
  readonly user: { readonly login: string } | null;
}

const THREAD = '/repos/{owner}/{repo}/issues/{issue_number}/comments';
const COMMENT = '/repos/{owner}/{repo}/issues/comments/{comment_id}';

/** The comments that `author` wrote on one issue or pull request. */
export function octokitStore(octokit: OctokitLike, { owner, repo, issue, author }: Thread): CommentStore {
  const isOurs = ({ user, issue_url }: ApiComment): boolean =>
    user?.login.toLowerCase() === author.toLowerCase() && issue_url.endsWith(`/${issue}`);

  async function write(route: string, parameters: object): Promise<StoredComment> {
    // Octokit's retry plugin would send it again, although a write with no answer may have landed.
    const { data } = await octokit.request(route, { owner, repo, ...parameters, request: { retries: 0 } });
    const comment = data as ApiComment;
    if (isOurs(comment)) return stored(comment);
    throw new Error(`Comment ${comment.id} was written as ${comment.user?.login}, not ${author}. Correct "author".`);
  }

  return {
    async list() {
      const comments: ApiComment[] = [];
      for (let page = 1; ; page++) {
        const parameters = { owner, repo, issue_number: issue, per_page: 100, page };
        const { data, headers } = await octokit.request(`GET ${THREAD}`, parameters);
        comments.push(...(data as ApiComment[]));
        if (!headers.link?.includes('rel="next"')) return comments.filter(isOurs).map(stored);
      }
    },
    async get(id) {
      try {
        const comment = (await octokit.request(`GET ${COMMENT}`, { owner, repo, comment_id: id })).data as ApiComment;
        return isOurs(comment) ? stored(comment) : undefined;
      } catch (error) {
        if ((error as { status?: number }).status === 404) return undefined;
        throw error;
      }
    },
    create: (body) => write(`POST ${THREAD}`, { issue_number: issue, body }),
    update: (id, body) => write(`PATCH ${COMMENT}`, { comment_id: id, body }),
  };
}

function stored({ id, body = '' }: ApiComment): StoredComment {
  return { id, body };
}
