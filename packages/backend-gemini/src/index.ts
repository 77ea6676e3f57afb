import { definePlugin } from '@org/registry';
import { gemini } from './gemini.ts';

export default definePlugin({ name: 'gemini', backends: [gemini] });
