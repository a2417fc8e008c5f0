import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { rewrite, stalePaths } from './sync';

test('a changed, a missing and a leftover file are all found, and all put right', () => {
  const root = mkdtempSync(join(tmpdir(), 'plinth-generate-'));
  const files = new Map(['same', 'changed', 'deep/missing'].map((name) => [`out/${name}`, name]));
  try {
    rewrite(root, ['out/same'], files);
    for (const name of ['changed', 'leftover']) writeFileSync(join(root, 'out', name), 'edited');

    const stale = stalePaths(root, ['out'], files);
    expect(stale).toEqual(['out/changed', 'out/deep/missing', 'out/leftover']);
    rewrite(root, stale, files);
    expect(stalePaths(root, ['out'], files)).toEqual([]);
  } finally {
    rmSync(root, { recursive: true });
  }
});
