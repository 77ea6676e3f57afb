// nx cannot load TypeScript by itself on Node 20 with TypeScript 7.
import { tsImport } from 'tsx/esm/api';

export const { createNodes } = await tsImport('./src/index.ts', import.meta.url);
