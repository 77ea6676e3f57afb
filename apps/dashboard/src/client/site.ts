import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Site } from '../answers.ts';

export const SiteContext = createContext<Site | undefined>(undefined);

export function useSite(): Site {
  const site = useContext(SiteContext);
  if (!site) throw new Error('A page was drawn outside the app.');
  return site;
}
