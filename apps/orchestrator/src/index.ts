export { builtInPlugins } from './plugins.ts';
export { stateDiagramOf } from './authors/state-diagram.ts';
