// Counts its own runs in a hidden comment: GITHUB_TOKEN=… node example.mjs <owner> <repo> <issue>
import { Octokit } from '@octokit/core';
import { octokitStore, PinnedComment } from '@org/pinned-state';

const [owner, repo, issue] = process.argv.slice(2);
const octokit = new Octokit({ auth: process.env.GITHUB_TOKEN, baseUrl: process.env.GITHUB_API_URL });
const author = (await octokit.request('GET /user')).data.login;
const comment = new PinnedComment('run-counter', octokitStore(octokit, { owner, repo, issue: Number(issue), author }));

const found = await comment.read();
if ('problem' in found) throw new Error(`Comment ${found.id} is damaged: ${found.problem}.`);
const result = await comment.commit(found, [{ add: { runs: 1 } }]);
console.log(result.kind === 'committed' ? `This was run ${Number(result.pinned.state.runs)}.` : result);
