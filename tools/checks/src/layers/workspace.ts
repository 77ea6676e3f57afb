import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import * as v from 'valibot';

const Dependencies = v.optional(v.record(v.string(), v.string()), {});
const Manifest = v.object({
  name: v.string(),
  workspaces: v.optional(v.array(v.string()), []),
  dependencies: Dependencies,
  optionalDependencies: Dependencies,
  peerDependencies: Dependencies,
  devDependencies: Dependencies,
  /** Development dependencies that the source may import, because packing bundles them in. */
  inlinedDependencies: v.optional(v.array(v.string()), []),
  nx: v.optional(v.object({ tags: v.optional(v.array(v.string()), []) }), {}),
});
type Manifest = v.InferOutput<typeof Manifest>;

export interface Package {
  readonly name: string;
  readonly directory: string;
  readonly manifestPath: string;
  readonly tags: readonly string[];
  readonly dependencies: readonly string[];
  readonly devDependencies: readonly string[];
}

export class Workspace {
  readonly root: Package;
  readonly packages: readonly Package[];

  constructor(rootDirectory: string, files: readonly string[]) {
    const manifest = readManifest(rootDirectory, 'package.json');
    const patterns = manifest.workspaces.map((glob) => new RegExp(`^${glob.replaceAll('*', '[^/]+')}/package\\.json$`));
    this.root = packageOf('package.json', manifest);
    this.packages = files
      .filter((path) => patterns.some((pattern) => pattern.test(path)))
      .map((path) => packageOf(path, readManifest(rootDirectory, path)));
  }

  named(name: string): Package | undefined {
    return this.packages.find((candidate) => candidate.name === name);
  }

  /** The root owns whatever is in no package, such as `e2e`. */
  ownerOf(path: string): Package {
    return this.packages.find(({ directory }) => `${path}/`.startsWith(`${directory}/`)) ?? this.root;
  }
}

function readManifest(root: string, path: string): Manifest {
  const result = v.safeParse(Manifest, JSON.parse(readFileSync(join(root, path), 'utf8')));
  if (!result.success) throw new Error(`${path} is not valid:\n${v.summarize(result.issues)}`);
  return result.output;
}

function packageOf(manifestPath: string, manifest: Manifest): Package {
  const { name, nx, dependencies, optionalDependencies, peerDependencies, devDependencies } = manifest;
  const inlined = manifest.inlinedDependencies;
  return {
    name,
    directory: posix.dirname(manifestPath),
    manifestPath,
    tags: nx.tags,
    dependencies: [...Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies }), ...inlined],
    devDependencies: Object.keys(devDependencies).filter((dependency) => !inlined.includes(dependency)),
  };
}
