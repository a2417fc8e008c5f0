import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';

// These install from the package registry, and the second builds what git has committed.

const run = async (cwd, program, ...args) =>
  (
    await promisify(execFile)(program, args, {
      cwd,
      env: { ...process.env, PLINTH_UPSTREAM: '' },
      maxBuffer: 2 ** 26,
    })
  ).stdout;

let folder;
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'plinth-package-'))));
afterEach(() => rmSync(folder, { recursive: true }));

test.each([
  [
    'npm pack',
    async () =>
      join(
        folder,
        (await run('.', 'npm', 'pack', '--silent', `--pack-destination=${folder}`)).trim().split('\n').at(-1),
      ),
  ],
  ['a git URL', async () => `git+file://${resolve('.')}`],
])(
  'installed into an empty folder from %s, plinth lab converges',
  async (_name, source) => {
    const empty = join(folder, 'empty');
    mkdirSync(empty);
    writeFileSync(join(empty, 'package.json'), '{}');
    await run(empty, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', await source());
    expect(await run(empty, 'node_modules/.bin/plinth', 'lab', '--once')).toMatch(
      /^(\d\d+) of \1 objects ready$/m,
    );
  },
  900_000,
);
