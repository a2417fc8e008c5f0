import { spawnSync } from 'node:child_process';
import { LAUNCHER } from './launcher';

test('on an image without the service, the launcher says what is missing', () => {
  expect(
    spawnSync('/bin/sh', ['-c', LAUNCHER, 'launch.sh', 'absent', 'serve'], { encoding: 'utf8' }),
  ).toMatchObject({
    status: 1,
    stderr: 'This image cannot run absent: it has no absent-manage on its PATH\n',
  });
});
