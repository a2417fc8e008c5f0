import { saying } from '@plinth/lab-stand-ins/testing';
import { api, passwords } from './fixtures';
import { readyStage, stageWith, useLab } from './harness';

useLab({ foreignKinds: [] });

test('with no other operator installed, an external database works, and an instance says what it lacks', async () => {
  await readyStage();
  await (
    await stageWith(passwords(), api())
  ).says('DBReady', saying('mariadb-operator is not installed', 'spec.externalDatabase'));
});
