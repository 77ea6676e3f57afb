export { readEnvFile, type EnvFile } from './env-file.ts';
export { misspelt } from './misspelt.ts';
export { parsedBy, setting, type Setting } from './setting.ts';
export { Settings, type Problem, type Variables } from './settings.ts';
