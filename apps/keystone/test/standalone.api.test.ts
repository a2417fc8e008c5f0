import { saying } from '@plinth/lab/testing';
import { api, passwords } from './fixtures';
import { namespaceWith, readyNamespace, useKeystone } from './setup';

useKeystone({ ownLab: { crds: ['deploy/crds/keystone'] } });

test('with no other operator installed, an external database works, and an instance says what it lacks', async () => {
  await readyNamespace();
  await (
    await namespaceWith(passwords(), api())
  ).says('DBReady', saying('mariadb-operator is not installed', 'spec.externalDatabase'));
});
