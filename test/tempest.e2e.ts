import { KeystoneApi } from '@plinth/api-keystone';
import { Pod } from '@plinth/api-kubernetes';
import { Memcached } from '@plinth/api-openstack';
import { importOnce, OPENSTACK_IMAGE, SERVICE_IMAGE, startFullLab, TEMPEST_IMAGE } from '@plinth/lab-node';
import { OPENSTACK_KINDS, restrictedPod, SimulatedMariaDb, simulateMemcached } from '@plinth/lab-stand-ins';
import { ServiceNamespace } from '@plinth/lab-stand-ins/testing';
import { object, secret } from '@plinth/lab/testing';

// Everything here is real but the MariaDB and Memcached operators, whose stand-ins run real servers.

jest.setTimeout(1_200_000);

const CONFIGURATION = `
[auth]
admin_username = admin
admin_password = admin-pw-1
admin_project_name = admin
admin_domain_name = Default
[identity]
uri_v3 = http://keystone-public.tempest.svc:5000/v3
region = regionOne
[service_available]
${['nova', 'neutron', 'glance', 'cinder', 'swift', 'horizon'].map((name) => `${name} = false`).join('\n')}
`;
const SCRIPT = `tempest init /tmp/workspace
cd /tmp/workspace
cat /configuration/tempest.conf >>etc/tempest.conf
exec tempest run --concurrency 2 --regex '^tempest[.]api[.]identity[.]'`;

let lab;

afterAll(() => lab?.stop());

test("Tempest's identity API tests pass on the newest image, with default settings but for fewer hash rounds [slow]", async () => {
  lab = await startFullLab({ crds: ['deploy/crds/keystone'], foreignKinds: OPENSTACK_KINDS });
  await importOnce(TEMPEST_IMAGE);
  const mariadb = await SimulatedMariaDb.start(lab, OPENSTACK_IMAGE);
  await simulateMemcached(lab, OPENSTACK_IMAGE);
  await lab.startApp('keystone', { args: [`--default-image=${SERVICE_IMAGE}`] });
  const subject = { kind: KeystoneApi, name: 'keystone', kinds: [KeystoneApi] };
  const ns = await new ServiceNamespace(lab, 'tempest', subject, 900_000).create();
  await mariadb.provide(ns.namespace);
  const customServiceConfig = '[identity]\npassword_hash_rounds = 4\n';
  await ns.put(
    secret('osp-secret', { AdminPassword: 'admin-pw-1' }),
    secret('tempest', { 'tempest.conf': CONFIGURATION }),
    object(Memcached, 'memcached', { spec: { containerImage: 'unused' } }),
    object(KeystoneApi, 'keystone', {
      spec: { secret: 'osp-secret', databaseInstance: 'openstack', customServiceConfig },
    }),
  );
  await ns.ready();

  const pod = restrictedPod(
    {
      name: 'tempest',
      image: TEMPEST_IMAGE,
      command: ['sh', '-ec', SCRIPT],
      env: [{ name: 'PYTHON', value: 'python3' }],
      volumeMounts: [{ name: 'configuration', mountPath: '/configuration' }],
    },
    [{ name: 'configuration', secret: { secretName: 'tempest' } }],
  );
  await ns.put(object(Pod, 'tempest', { spec: { ...pod, restartPolicy: 'Never' } }));
  const { status } = await ns.until(Pod, 'tempest', (live) =>
    expect(live.status.phase).toMatch(/Succeeded|Failed/),
  );
  const log = await lab.kubectl(['logs', '-n', ns.namespace, 'tempest']);
  const summary = log.split('\n').filter((line) => /^ - \w+: \d+$|\.\.\. (SKIPPED|FAILED)/.test(line));
  console.log(status.phase === 'Succeeded' ? summary.join('\n') : log);
  expect([status.phase, summary]).toEqual([
    'Succeeded',
    expect.arrayContaining([' - Passed: 134', ' - Failed: 0']),
  ]);
});
