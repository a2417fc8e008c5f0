import { IpSet } from '@plinth/api-director';
import { IpPool } from '@plinth/api-vino';
import { parse } from 'yaml';
import { eventually, example, startCloud } from './cloud';

jest.setTimeout(300_000);

let cloud;
beforeAll(async () => {
  cloud = await startCloud();
  await cloud.prepare();
  await cloud.applyExamples();
}, 600_000);

test('addresses has a bar for each pool, finds a holder by any spelling, and its CSV runs no formula', async () => {
  const { stdout } = await cloud.run(['addresses', '-n', 'openstack']);
  expect(stdout).toMatch(
    /^openstack\/storage {2}2001:db8:30::\/64 {2}█░{19} {2}2 of 65265\n {2}2001:db8:30::10 +ceph-0 /m,
  );
  expect(stdout).toMatch(/^vino-system\/ippool-10-23-0-0-22 {2}10\.23\.0\.0\/22 {2}█░{19} {2}6 of 241$/m);
  for (const [address, host] of [
    ['2001:DB8:30:0::11/64', 'ceph-1'],
    ['52-54-00-23-00-00', 'hv-'],
  ])
    expect(await cloud.run(['addresses', '-A', address])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(host),
    });
  expect((await cloud.run(['addresses', '-A', '192.0.2.250'])).code).toBe(1);

  const pool = {
    metadata: { namespace: 'default', name: 'odd' },
    spec: {
      subnet: '10.9.0.0/24',
      ranges: [],
      allocatedIPs: [{ ip: '10.9.0.1', allocatedTo: '=HYPERLINK("a","b")' }],
    },
  };
  await cloud.lab.client.create(IpPool, { apiVersion: IpPool.apiVersion, kind: IpPool.kind, ...pool });
  expect((await cloud.run(['addresses', '-o', 'csv'])).stdout).toBe(
    `namespace,network,host,owner,ip,mac,preserved\ndefault,odd,"'=HYPERLINK(""a"",""b"")",,10.9.0.1,,false\n`,
  );
  await cloud.lab.client.delete(IpPool, pool.metadata);
});

test('--context picks the context, and -o yaml gives what -o json does', async () => {
  const [json, yaml] = await Promise.all(
    ['json', 'yaml'].map((format) => cloud.run(['status', '-A', '--context=plinth-lab', '-o', format])),
  );
  expect([JSON.parse(json.stdout).ready, parse(yaml.stdout)]).toEqual([true, JSON.parse(json.stdout)]);
  expect(await cloud.run(['status', '--context=other'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('it has no context other'),
  });
});

test('status folds what is healthy, and alone says what to fix', async () => {
  const status = async () => cloud.run(['status', '-n', 'openstack']);
  expect(await status()).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^├─ ✔ OpenStackNetConfig cloud and \d+ below it$/m),
  });

  const { lab } = cloud;
  await cloud.play.kubelet.decide('openstack', ({ metadata }) =>
    metadata.name.startsWith('placement-db-sync')
      ? {
          crashesWith: `OperationalError: (1045, "Access denied for user 'placement'@'10.0.0.1' (using password: YES)")`,
        }
      : 'works',
  );
  await cloud.apply(
    [
      'apiVersion: v1\nkind: Secret\nmetadata: {name: login, namespace: openstack}\nstringData: {username: placement, password: wrong}\n',
      example('placement/control-plane').replace(
        'databaseInstance: openstack',
        'externalDatabase: {host: db, name: placement, secret: login}',
      ),
      example('keystone/catalog').replace('secret: passwords', 'secret: absent'),
      `${example('vino-bmh/network-data')}    {{ .Nope }}\n`,
    ].join('---\n'),
  );
  await lab.client.mergePatch(
    IpSet,
    { namespace: 'openstack', name: 'controllers' },
    { spec: { hostCount: 200 } },
  );

  const explains = (object, cause, next) =>
    new RegExp(`${object} \\(\\w+\\)\\n[│ ]*cause: .*${cause}.*\\n[│ ]*next: .*${next}`);
  await eventually(async () => {
    const { code, stdout } = await status();
    expect(code).toBe(1);
    expect(stdout).toMatch(explains('PlacementAPI placement', 'Access denied', 'password in Secret login'));
    expect(stdout).toMatch(/OpenStackControlPlane cloud \(Waiting\)\n[│ ]*waits for PlacementAPI placement/);
    expect(stdout).toMatch(
      explains(
        'KeystoneService glance',
        'Secret absent does not exist',
        'create it with the key GlancePassword',
      ),
    );
    expect(stdout).toMatch(
      explains('OpenStack\\w+ (cloud|controllers)', 'ctlplane has no address left', 'range'),
    );
    expect(stdout).toMatch(
      explains(
        'Vino lab',
        'Nope',
        'line \\d+, column \\d+ of the key "template" in Secret openstack/network-data',
      ),
    );
    expect(stdout).not.toContain('\x1b');
  });
});
