export { builtInPlugins } from './plugins.ts';
