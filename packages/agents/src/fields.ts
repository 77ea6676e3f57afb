import * as v from 'valibot';

// Fields of a CLI's events. One that is missing or has changed its type must not cost the whole event.
export const count = v.fallback(v.number(), 0);
export const word = v.fallback(v.optional(v.string()), undefined);
