export type Redact = (text: string) => string;

/** Can be told of secrets that come to exist later, such as an App's tokens. It forgets none. */
export type Redactor = Redact & { readonly learn: (secret: string) => void };

/** Hides each secret, as it is and as JSON spells it. Call it before cutting text, or half a secret survives. */
export function redactor(secrets: Iterable<string>): Redactor {
  const spellings = new Set<string>();
  let longestFirst: string[] | undefined;
  const learn = (secret: string): void => {
    if (secret) spellings.add(secret).add(JSON.stringify(secret).slice(1, -1));
    longestFirst = undefined;
  };
  const redact: Redact = (text) => {
    longestFirst ??= [...spellings].toSorted((a, b) => b.length - a.length);
    return longestFirst.reduce((hidden, secret) => hidden.replaceAll(secret, '***'), text);
  };
  for (const secret of secrets) learn(secret);
  return Object.assign(redact, { learn });
}
