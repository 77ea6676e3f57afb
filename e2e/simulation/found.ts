export const FOUND = {};
