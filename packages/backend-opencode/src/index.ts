import { definePlugin } from '@org/registry';
import { opencode } from './opencode.ts';

export default definePlugin({ name: 'opencode', backends: [opencode] });
