import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LAUNCHER } from './launcher';

test('on an image without the service, the launcher says what is missing', () => {
  expect(
    spawnSync('/bin/sh', ['-c', LAUNCHER, 'launch.sh', 'absent', 'serve'], { encoding: 'utf8' }),
  ).toMatchObject({
    status: 1,
    stderr: 'This image cannot run absent: it has no absent-manage on its PATH\n',
  });
});

test('the look-up of a release refuses an image whose Apache has no mod_wsgi, and gives no version', () => {
  const folder = mkdtempSync(join(tmpdir(), 'plinth-launcher-'));
  const builtIn = ['mpm_event', 'unixd', 'log_config', 'authz_core', 'alias'].map((name) => `mod_${name}.c`);
  writeFileSync(join(folder, 'some-manage'), '#!/bin/sh\necho 29.0.0\n', { mode: 0o755 });
  writeFileSync(join(folder, 'apache2'), `#!/bin/sh\necho ${builtIn.join(' ')}\n`, { mode: 0o755 });
  const inFolder = LAUNCHER.replaceAll(
    /\/usr\/lib\/apache2\/modules|\/tmp(?=\/)|\/dev(?=\/termination)/g,
    folder,
  );
  const run = spawnSync('/bin/sh', ['-c', inFolder, 'launch.sh', 'some', 'release'], {
    env: { PATH: `${folder}:/usr/bin:/bin` },
    encoding: 'utf8',
  });
  const hasVersion = existsSync(join(folder, 'termination-log'));
  rmSync(folder, { recursive: true });
  expect([run.status, run.stderr, hasVersion]).toEqual([
    1,
    'This image cannot run some: Apache has no mod_wsgi\n',
    false,
  ]);
});

test.each([
  [0, 0],
  [1, 0],
  [2, 2],
  [255, 2],
])("an upgrade check's exit code %d becomes %d, as 1 is only a warning", (code, status) => {
  const folder = mkdtempSync(join(tmpdir(), 'plinth-launcher-'));
  for (const command of ['some-manage', 'python3'])
    writeFileSync(join(folder, command), `#!/bin/sh\nexit ${code}\n`, { mode: 0o755 });
  const run = spawnSync('/bin/sh', ['-c', LAUNCHER, 'launch.sh', 'some', 'check'], {
    env: { PATH: `${folder}:/usr/bin:/bin` },
  });
  rmSync(folder, { recursive: true });
  expect(run.status).toBe(status);
});
