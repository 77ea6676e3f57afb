import { parentPort, workerData } from 'node:worker_threads';
import type { RecordFiles } from '../server/options.ts';
import type { Question, Reply } from '../server/reader.ts';
import { queriesOn } from './queries.ts';

const queries = queriesOn(workerData as RecordFiles);

function replyTo({ name, argument }: Question): Reply {
  try {
    return { answer: queries[name](argument as never) };
  } catch (error) {
    return { error: (error as Error).message };
  }
}

parentPort?.on('message', (question: Question) => parentPort?.postMessage(replyTo(question)));
