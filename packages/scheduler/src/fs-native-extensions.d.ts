declare module 'fs-native-extensions' {
  /** Takes a kernel lock on the open file, without waiting. Closing the file releases it. */
  export function tryLock(fd: number, options?: { shared: boolean }): boolean;
  export function tryUpgradeLock(fd: number): boolean;
  export function tryDowngradeLock(fd: number): boolean;
}
