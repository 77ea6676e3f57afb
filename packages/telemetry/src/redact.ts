export type Redact = (text: string) => string;

/** Hides each secret, as it is and as JSON spells it. Call it before cutting text, or half a secret survives. */
export function redactor(secrets: Iterable<string>): Redact {
  const spellings = [...secrets].flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
  const longestFirst = [...new Set(spellings)].filter(Boolean).toSorted((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((hidden, secret) => hidden.replaceAll(secret, '***'), text);
}
