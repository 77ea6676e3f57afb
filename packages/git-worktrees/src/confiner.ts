import type { Confinement, Mount } from '@org/sandbox';

/** The paths that one command needs. Whatever else a caller puts in reaches its sandbox unchanged. */
export interface Access {
  readonly mounts: readonly Mount[];
}

/** What a sandbox has to offer. */
export interface Confiner {
  confine(cwd: string, access: Access): Confinement;
  /** The words to put before a git command. */
  gitWrapper(mounts: readonly Mount[]): string[];
}
