import { render } from 'preact';
import { keepKey } from './api.ts';
import { App } from './app.tsx';
import './styles/base.css';
import './styles/parts.css';
import './styles/board.css';
import './styles/figures.css';
import './styles/story.css';

/** Moves the key of a printed link out of the address bar, so that it is in no bookmark or screenshot. */
function takeKey(): boolean {
  const key = new URLSearchParams(location.hash.slice(1)).get('key');
  if (key === null || !location.hash.startsWith('#key=')) return false;
  keepKey(key);
  history.replaceState(null, '', '#/');
  return true;
}

takeKey();
addEventListener('hashchange', () => takeKey() && location.reload());
render(<App />, document.body);
