import type { IssueView, World } from '@org/testing';

/** A new issue, taken as far as it goes: to its ping, unless something parks it. */
export async function filed(world: World): Promise<IssueView> {
  const issue = world.file();
  await world.settle();
  return issue;
}
