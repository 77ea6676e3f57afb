import { useState } from 'preact/hooks';
import { api } from '../api.ts';

export interface Action {
  readonly busy: boolean;
  readonly error?: string;
  /** Posts to `/api/local<path>`. `then` runs only if that worked, so a failure loses nothing that was typed. */
  readonly send: <T>(path: string, body: object, then?: (answer: T) => void) => void;
}

export function useAction(after?: () => void): Action {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  return {
    ...state,
    send<T>(path: string, body: object, then?: (answer: T) => void) {
      if (state.busy) return;
      setState({ busy: true });
      api<T>(`/local${path}`, body).then(
        (answer) => {
          setState({ busy: false });
          then?.(answer);
          after?.();
        },
        (error: Error) => setState({ busy: false, error: error.message }),
      );
    },
  };
}

/** Text that outlasts a look at another page, and a reload. */
export function useDraft(name: string): [string, (text: string) => void] {
  const key = `orchestrator.draft.${name}`;
  const [text, setText] = useState(() => sessionStorage.getItem(key) ?? '');
  return [
    text,
    (typed) => {
      setText(typed);
      sessionStorage.setItem(key, typed);
    },
  ];
}
