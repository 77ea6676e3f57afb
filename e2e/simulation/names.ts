export const SLUG = 'acme/app';
export const BASE = 'main';
export const BOT = 'orchestrator-bot';
export const MAINTAINER = 'maintainer';
export const STRANGER = 'stranger';
/** Nothing listens there. Requests reach the forge without a socket. */
export const URL_OF_FORGE = 'http://127.0.0.1:1';
export const MAX_ADDED_LINES = 60;
