import type { Backend, Ending, RunState, Transcript, TranscriptReader } from './backend.ts';
import { noticeIn } from './notices.ts';
import { resetTimeIn } from './reset-time.ts';

/** One run's output, read by its backend and then held to the rules that all backends share. */
export class Reading {
  readonly #reader: TranscriptReader;
  #lostSession = false;
  /** The line on which the CLI last said that it is trying again, until it gets further. */
  #retry: string | undefined;

  constructor(
    private readonly backend: Backend,
    private readonly resumeId?: string,
    private readonly onEvent?: (event: unknown) => void,
  ) {
    this.#reader = backend.reader(resumeId);
  }

  /** Gives nothing for a line that is no event. */
  stdout(line: string): RunState | undefined {
    const event = parseLine(line);
    if (event === undefined || this.#lostSession) return undefined;
    this.onEvent?.(event);
    const state = this.#reader.event(event);
    this.#lostSession = state === 'lost_session';
    if (state === 'retrying') this.#retry = line;
    if (state === 'working') this.#retry = undefined;
    return state;
  }

  stderr(line: string): void {
    if (this.backend.retryNotice?.test(line)) this.#retry = line;
  }

  finish(ending: Ending): Transcript {
    const transcript = this.#judge(ending);
    const { failure } = transcript;
    if (failure?.class !== 'usage_limit') return transcript;
    const resetsAt = failure.resetsAt ?? resetTimeIn(failure.message, Date.now());
    return { ...transcript, failure: { ...failure, resetsAt } };
  }

  #judge(ending: Ending): Transcript {
    const { name, limitsAreErrors } = this.backend;
    if (this.#lostSession) {
      const message = `${name} has no session ${this.resumeId}, and started a new one in its place.`;
      return { failure: { class: 'lost_session', message } };
    }
    const transcript = this.#reader.finish(ending);
    const { message, ...rest } = transcript;
    if (transcript.failure) return transcript;
    if (ending.stoppedBy === 'timeout' && this.#retry !== undefined) {
      const stalled = `${name} was stopped while it kept trying to reach its provider: ${this.#retry}`;
      return { ...rest, failure: { class: 'transient', message: stalled } };
    }
    if (message === undefined) return transcript;
    const notice = noticeIn(message);
    const isAnswer = !notice || (notice === 'usage_limit' && limitsAreErrors);
    return isAnswer ? transcript : { ...rest, failure: { class: notice, message } };
  }
}

function parseLine(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
