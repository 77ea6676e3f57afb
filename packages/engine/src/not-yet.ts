/** Ends a pass that cannot safely go on, such as after a read that lags our own write. The pass is tried again. */
export class NotYet extends Error {
  constructor(
    why: string,
    readonly notBefore?: number,
  ) {
    super(why);
  }
}
