export { GitHubApp } from './app.ts';
export { ChangeFeed, REQUESTS_PER_POLL, type Changes } from './change-feed.ts';
export { checksOf, logTailOf, type CheckResult } from './ci.ts';
export { GitHubClient } from './client.ts';
export { fixedToken, type Credential } from './credential.ts';
export { failedWith, GitHubError, unlessGone, type GitHubFailure } from './errors.ts';
export { sameName } from './models.ts';
export type { Account, Comment, InlineComment, IssueEvent, IssueRecord, Pull, Review } from './models.ts';
export { GitHubRepository, type LabelDefinition } from './repository.ts';
