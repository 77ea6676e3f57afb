import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useErrorBoundary, useRef } from 'preact/hooks';
import type { Site } from '../answers.ts';
import { useApi } from './api.ts';
import type { Tab } from './extension.ts';
import { local } from './local/index.tsx';
import { PAGES } from './pages.tsx';
import { Empty, Heading, Notice, Pending } from './parts/page.tsx';
import { href, useRoute, type Route } from './router.ts';
import { SiteContext, useSite } from './site.ts';
import { Unlock } from './unlock.tsx';

const TABS: readonly Tab[] = [
  { name: 'Board', path: '/' },
  { name: 'Analytics', path: '/analytics' },
  { name: 'Runs', path: '/runs' },
];

export function App(): VNode {
  const route = useRoute();
  const site = useApi<Site>('/site');
  const tabs = [...TABS, ...((site.data?.local && local.tabs) || [])];
  const current = tabs.findLast(({ path }) => route.path.startsWith(path));
  const main = useRef<HTMLElement>(null);
  const shown = useRef(route.path);
  // As after a real page load, keyboards and screen readers go on from the top of the new page.
  useEffect(() => {
    if (shown.current === route.path) return;
    shown.current = route.path;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [route.path]);

  return (
    <>
      <header class="top">
        <a class="brand" href={href('/')}>
          <img src="icon.svg" alt="" width="22" height="22" />
          <span>orchestrator</span>
        </a>
        {site.data && (
          <nav aria-label="Pages">
            {tabs.map(({ name, path }) => (
              <a key={path} href={href(path)} aria-current={path === current?.path ? 'page' : undefined}>
                {name}
              </a>
            ))}
          </nav>
        )}
      </header>
      <main ref={main} tabIndex={-1}>
        {site.error?.status === 401 ? (
          <Unlock onKey={site.reload} />
        ) : (
          <Pending of={site}>
            {(data) => (
              <SiteContext.Provider value={data}>
                {data.local && local.Banner && <local.Banner />}
                <Routed key={route.path} route={route} />
              </SiteContext.Provider>
            )}
          </Pending>
        )}
      </main>
    </>
  );
}

function Routed({ route }: { route: Route }): ComponentChildren {
  const [error] = useErrorBoundary() as [unknown, unknown];
  const pages = [...((useSite().local && local.pages) || []), ...PAGES];
  if (error instanceof Error) return <Notice tone="bad">This page could not be drawn: {error.message}</Notice>;
  for (const { path, draw } of pages) {
    const match = path.exec(route.path);
    if (match) return draw(match.slice(1), route);
  }
  return (
    <>
      <Heading title="No such page" />
      <Empty title="There is nothing at this address">
        <a href={href('/')}>Go to the board</a>
      </Empty>
    </>
  );
}
