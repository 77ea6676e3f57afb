export interface Problem {
  readonly resource: string;
  readonly code: 'custom' | 'invalid' | 'missing_field' | 'already_exists';
  readonly field?: string;
  readonly message?: string;
}

/** Something that GitHub would refuse, with the status that it would answer. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly summary: string,
    /** The review endpoints give a bare sentence. */
    readonly problem?: Problem | string,
  ) {
    super(problem ? `${summary}: ${sentenceOf(problem)}` : summary);
  }
}

export function found<T>(value: T | undefined): T {
  if (value === undefined) throw new Refusal(404, 'Not Found');
  return value;
}

export function unprocessable(resource: string, message: string): Refusal {
  return new Refusal(422, 'Validation Failed', { resource, code: 'custom', message });
}

export function badField(resource: string, field: string, code: Problem['code'] = 'invalid'): Refusal {
  return new Refusal(422, 'Validation Failed', { resource, field, code });
}

function sentenceOf(problem: Problem | string): string {
  return typeof problem === 'string' ? problem : (problem.message ?? `${problem.field} is ${problem.code}`);
}
