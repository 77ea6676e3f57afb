// nx cannot load TypeScript by itself on Node 20 with TypeScript 7.
import { tsImport } from 'tsx/esm/api';

export default async function stage(tree, options) {
  const { generateStage } = await tsImport('./src/stage.ts', import.meta.url);
  return generateStage(tree, options);
}
