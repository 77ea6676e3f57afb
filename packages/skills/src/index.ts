import { definePlugin } from '@org/registry';

export default definePlugin({ name: 'skills' });
