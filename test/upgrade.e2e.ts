import { ConfigMap, Deployment, Job, Namespace, Pod } from '@plinth/api-kubernetes';
import { MariaDbAccount } from '@plinth/api-openstack';
import { PlacementApi } from '@plinth/api-placement';
import { importRelease } from '@plinth/lab-node';
import { saying } from '@plinth/lab/testing';
import { Cloud, KINDS, NEW, NEWEST, OLD, SERVICES, startCloudLab } from './cloud';

// Each test goes on from the release and schema that the one before has left.

jest.setTimeout(900_000);

/** Keystone's last contraction is of 2023.2. With that undone, the upgrade has a real one to make under load. */
const UNDO_CONTRACTION = `USE keystone;
  ALTER TABLE access_rule ADD CONSTRAINT access_rule_external_id_key UNIQUE (external_id);
  ALTER TABLE trust ADD CONSTRAINT duplicate_trust_constraint_expanded
    UNIQUE (trustor_user_id, trustee_user_id, project_id, impersonation, expires_at_int);
  UPDATE alembic_version SET version_num = 'e25ffa003242' WHERE version_num = 'c88cdce8f248'`;

const apps = {};
let lab, mariadb;
let starts = 0;
/** Where an upgrade ends when nothing disturbs it. */
let upgraded;

// A namespace of its own for its Leases spares each new process the wait for those of one that was killed.
const start = async (name) =>
  (apps[name] = await lab.startApp(name, { leaseNamespace: `leases-${++starts}` }));

beforeAll(async () => {
  ({ lab, mariadb } = await startCloudLab());
  for (const release of [OLD, NEW]) await importRelease(release);
  for (const name of SERVICES) await start(name);
});

afterAll(() => lab?.stop());

async function endState(cloud) {
  const stateOf = async (service) => {
    const { conditions, release } = (await cloud.get(KINDS[service], service)).status;
    const { data } = await cloud.get(ConfigMap, `${service}-release`);
    return { release, data, conditions: conditions.map(({ type, status }) => `${type}=${status}`) };
  };
  const roles = await cloud.sql('SELECT name FROM keystone.role ORDER BY 1');
  return { schemas: await cloud.schemas(), roles, services: await Promise.all(SERVICES.map(stateOf)) };
}

describe('a cloud on the earlier release', () => {
  let cloud;
  beforeAll(async () => void (cloud = await Cloud.start(lab, mariadb, 'steady', OLD)));
  afterAll(() => lab.client.delete(Namespace, { name: 'steady' }));

  test('runs from a virtual environment, and records its versions', async () => {
    await cloud.expectRunning(OLD);
    expect((await endState(cloud)).services.map(({ release }) => release.current)).toEqual([
      OLD.keystone,
      OLD.placement,
    ]);
  });

  test("goes on serving when a migration or a check fails, and shows the Job's own error", async () => {
    const user = `\`${(await cloud.get(MariaDbAccount)).spec.userName}\`@'%'`;
    await cloud.sql(`REVOKE INDEX ON keystone.* FROM ${user}`);
    await cloud.sql(
      "INSERT INTO placement.resource_providers (uuid, name, generation) VALUES ('rootless', 'rootless', 0)",
    );
    const before = await cloud.schemas();
    await cloud.undisturbed(async () => {
      for (const service of SERVICES) await cloud.setImage(service, NEW);
      await cloud.says('DBExpandReady', { status: 'False', ...saying('INDEX command denied') });
      await cloud.says(
        'DBCheckReady',
        saying('Missing Root Provider IDs', 'misses its root'),
        PlacementApi,
        'placement',
      );
      await cloud.expectRunning(OLD);
      for (const service of SERVICES) await cloud.setImage(service, OLD);
      await cloud.settled();
    });
    await cloud.gone(Job, 'keystone-db-expand');
    // Its pod goes later, and would expand the schema once it has the right to.
    await cloud.eventually(async () =>
      expect(await cloud.list(Pod, { 'job-name': 'keystone-db-expand' })).toEqual([]),
    );
    expect(await cloud.schemas()).toBe(before);
    await cloud.sql(
      `GRANT INDEX ON keystone.* TO ${user}; DELETE FROM placement.resource_providers WHERE name = 'rootless'`,
    );
    await cloud.inDatabase('mariadb-dump --add-drop-database --databases keystone >/tmp/backup.sql');
  });

  test('comes back from the new pods before the contraction, with no failed request', async () => {
    const before = await cloud.schemas();
    await cloud.undisturbed(async () => {
      await cloud.setImage('keystone', NEW);
      await cloud.until(Deployment, 'keystone', ({ spec }) =>
        expect(spec.template.spec.containers[0].image).toBe(NEW.image),
      );
      await cloud.annotate('keystone', { 'plinth.internal/paused': 'true' });
      await cloud.eventually(() => cloud.expectRunning(NEW, ['keystone']));
      await cloud.setImage('keystone', OLD);
      await cloud.annotate('keystone', null);
      await cloud.settled();
    });
    await cloud.expectRunning(OLD);
    expect(await cloud.schemas()).not.toBe(before);
  });

  test('upgrades with no failed request, and keeps its users, credentials and resource providers', async () => {
    await cloud.sql(UNDO_CONTRACTION);
    // The record must agree, or the upgrade is refused as one of an older schema.
    await cloud.edit(ConfigMap, 'keystone-release', ({ data }) => {
      data['current.migrations'] = data['current.migrations'].replace('c88cdce8f248', 'e25ffa003242');
    });
    const before = await cloud.schemas();
    await cloud.undisturbed(async () => {
      for (const service of SERVICES) await cloud.setImage(service, NEW);
      await cloud.settled();
    });
    await cloud.expectRunning(NEW);
    await cloud.use();
    upgraded = await endState(cloud);
    expect(upgraded.services.map(({ release }) => release.current)).toEqual([NEW.keystone, NEW.placement]);
    // What Keystone's contraction drops.
    expect(
      [before, upgraded.schemas].map((text) => text.includes('duplicate_trust_constraint_expanded')),
    ).toEqual([true, false]);
    // Keystone's own check, which fails unless both branches of its migrations are complete.
    await lab.kubectl([
      'exec',
      '-n',
      cloud.namespace,
      'deployment/keystone',
      '--',
      'keystone-manage',
      'db_sync',
      '--check',
    ]);
  });

  test('refuses to go down again, and leaves the schema as it is', async () => {
    await cloud.undisturbed(async () => {
      for (const service of SERVICES) await cloud.setImage(service, OLD);
      for (const service of SERVICES)
        await cloud.says('Stalled', saying('no downgrade'), KINDS[service], service);
      await cloud.annotate('keystone', { 'plinth.internal/allow-image': OLD.image });
      await cloud.says('DBSyncReady', saying('of a newer release of keystone than the image'));
    });
    await cloud.expectRunning(NEW);
    expect(await cloud.schemas()).toBe(upgraded.schemas);
  });

  test('goes down once its backup is restored', async () => {
    await cloud.annotate('keystone', null);
    await cloud.setImage('placement', NEW);
    await cloud.setSpec({ replicas: 0 });
    await cloud.eventually(async () => expect(await cloud.podsOf('keystone')).toEqual([]));
    await cloud.inDatabase('mariadb </tmp/backup.sql');
    await cloud.annotate('keystone', { 'plinth.internal/allow-image': OLD.image });
    await cloud.setSpec({ replicas: 2 });
    await cloud.settled();
    await cloud.expectRunning(OLD, ['keystone']);
    await cloud.use();
  });
});

describe('a cloud whose controllers are killed', () => {
  let cloud;
  beforeAll(async () => void (cloud = await Cloud.start(lab, mariadb, 'shaken', OLD)));

  test('in each step of an upgrade ends as the other did, with no failed request', async () => {
    const STEPS = {
      keystone: ['db-expand', 'roll', 'db-contract'],
      placement: ['db-check', 'db-expand', 'roll', 'db-migrate'],
    };
    async function upgrade(service) {
      const kill = () => apps[service].stop('SIGKILL').then(() => start(service));
      const examines = (job) => expect(job.spec.template.spec.containers[0].image).toBe(NEW.image);
      await cloud.setImage(service, NEW);
      await cloud.until(Job, `${service}-release`, examines);
      await kill();
      for (const step of STEPS[service]) await cloud.reaches(service, step).then(kill);
    }
    await cloud.undisturbed(() => Promise.all(SERVICES.map(upgrade)).then(() => cloud.settled()));
    await cloud.expectRunning(NEW);
    expect(await endState(cloud)).toEqual(upgraded);
  });

  test('goes on to the newest release with no failed request', async () => {
    await cloud.undisturbed(async () => {
      for (const service of SERVICES) await cloud.setImage(service, NEWEST);
      await cloud.settled();
    });
    await cloud.expectRunning(NEWEST);
    expect((await endState(cloud)).services.map(({ release }) => release.current)).toEqual([
      NEWEST.keystone,
      NEWEST.placement,
    ]);
  });
});
