import { LocalScheduler } from '@org/scheduler';
import { schedulerContract } from './contract.ts';

schedulerContract(async (pass, limits) => new LocalScheduler(pass, limits));
