import type { Package, Workspace } from './workspace.ts';

/** Cycles among declared dependencies, each as a list of names that ends where it began. */
export function cyclesIn(workspace: Workspace): string[][] {
  const cycles: string[][] = [];
  const finished = new Set<string>();
  const visit = ({ name, dependencies }: Package, trail: readonly string[]): void => {
    if (finished.has(name)) return;
    if (trail.includes(name)) {
      cycles.push([...trail.slice(trail.indexOf(name)), name]);
      return;
    }
    for (const next of dependencies.flatMap((dependency) => workspace.named(dependency) ?? [])) {
      visit(next, [...trail, name]);
    }
    finished.add(name);
  };
  for (const start of workspace.packages) visit(start, []);
  return cycles;
}
