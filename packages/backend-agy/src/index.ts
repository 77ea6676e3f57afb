import { definePlugin } from '@org/registry';
import { agy } from './agy.ts';

export default definePlugin({ name: 'agy', backends: [agy] });
