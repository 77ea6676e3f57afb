declare module 'fs-native-extensions' {
  /** Takes an exclusive kernel lock on the open file, without waiting. Closing the file releases it. */
  export function tryLock(fd: number): boolean;
}
