import { chmodSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { buildAppImages, ctr, OPENSTACK_IMAGE, startFullLab } from '@plinth/lab-node';
import { blocksOf, openTerminal } from './guide';

// Nothing here is simulated. The lab cannot pull images, so Debian's MariaDB and memcached take the public ones' names.

jest.setTimeout(900_000);

const PUBLIC_IMAGES = ['docker.io/library/mariadb:10.11', 'docker.io/library/memcached:1.6'];
let lab;

afterAll(() => lab?.stop());

/** What a default StorageClass would provide. */
function provideVolume() {
  const path = join(lab.folder, 'volume');
  mkdirSync(path);
  chmodSync(path, 0o777);
  const spec = { capacity: { storage: '1Gi' }, accessModes: ['ReadWriteOnce'], hostPath: { path } };
  return lab.kubectl(
    ['create', '-f', '-'],
    [{ apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name: 'volume' }, spec }],
  );
}

test("the quick start's commands end in a token and a resource provider, and clean up [slow]", async () => {
  lab = await startFullLab({});
  await buildAppImages(lab, ['keystone', 'placement']);
  await ctr('images', 'tag', '--force', OPENSTACK_IMAGE, ...PUBLIC_IMAGES);
  await provideVolume();
  const run = await openTerminal(lab, { variables: { REGISTRY: 'localhost/plinth' } });

  const output = await run(blocksOf('docs/quick-start.md', 'sh').join('\n'));
  expect(output).toMatch(/^gAAAA[\w-]{100,}$/m);
  expect(output).toMatch(/"uuid": "[\da-f-]{36}", "name": "compute-0"/);
  expect(await lab.kubectl(['get', 'namespaces'])).not.toContain('openstack');
});
