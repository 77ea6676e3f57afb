import { noBugShows } from './bugs.ts';
import { noCommitIsOverwritten } from './commits.ts';
import { nothingIsDuplicated } from './duplicates.ts';
import { inputIsAnsweredOnce } from './input.ts';
import { onlyReadyWorkIsAnnounced } from './ready.ts';
import { everyRunIsAllowed } from './runs.ts';

/** Each watches a world from outside the daemon, and fails it. `rest.ts` has the one that ends a scenario. */
export const PROPERTIES = [
  inputIsAnsweredOnce,
  nothingIsDuplicated,
  noCommitIsOverwritten,
  onlyReadyWorkIsAnnounced,
  everyRunIsAllowed,
  noBugShows,
];
