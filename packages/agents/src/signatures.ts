import type { Failure, FailureClass } from './backend.ts';

/** How a CLI words its failures. The first match counts. */
export type Signatures = readonly (readonly [RegExp, FailureClass])[];

export function recognise(signatures: Signatures, message: string): Failure | undefined {
  const found = signatures.find(([signature]) => signature.test(message));
  return found && { class: found[1], message };
}
