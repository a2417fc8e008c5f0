import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The paths below `root` that differ from `files`: changed, missing, or left over in one of `folders`. */
export function stalePaths(
  root: string,
  folders: readonly string[],
  files: ReadonlyMap<string, string>,
): string[] {
  const present = folders
    .filter((folder) => existsSync(join(root, folder)))
    .flatMap((folder) =>
      readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' }).map((path) =>
        join(folder, path),
      ),
    )
    .filter((path) => statSync(join(root, path)).isFile());
  const contentOf = (path: string) =>
    existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : undefined;
  return [...new Set([...files.keys(), ...present])]
    .filter((path) => contentOf(path) !== files.get(path))
    .sort();
}

export function rewrite(root: string, paths: readonly string[], files: ReadonlyMap<string, string>): void {
  for (const path of paths) {
    const target = join(root, path);
    const content = files.get(path);
    mkdirSync(dirname(target), { recursive: true });
    if (content === undefined) rmSync(target);
    else writeFileSync(target, content);
  }
}
