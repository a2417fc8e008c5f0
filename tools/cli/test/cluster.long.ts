import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { IpSet, MacAddress, Net, NetConfig } from '@plinth/api-director';
import { PersistentVolumeClaim, Secret } from '@plinth/api-kubernetes';
import { BareMetalHost, VirtualMachine } from '@plinth/api-machines';
import { IpPool, Vino } from '@plinth/api-vino';
import { Lab, until } from '@plinth/lab';
import { FOREIGN_KINDS, startEnvironment } from '@plinth/lab-start';
import { isMarker, stampedState } from '@plinth/runtime';
import { parse, parseAllDocuments } from 'yaml';
import { APPS } from '../src/apps';
import { kindOf } from '../src/kinds';
import { allocationsIn } from '../src/ledgers';
import { EXAMPLES, plinth } from './plinth';

// One story, in order, on the examples and all five apps.

jest.setTimeout(300_000);

const eventually = (check) => until(check, { timeoutMs: 120_000 });
const example = (name) => readFileSync(`deploy/examples/${name}.yaml`, 'utf8');
const labs = [];

async function startCloud() {
  const lab = await Lab.start({ crds: ['deploy/crds', 'deploy/optional-crds'], foreignKinds: FOREIGN_KINDS });
  labs.push(lab);
  const play = await startEnvironment({ lab, image: undefined });
  const flags = [...play.flags].flatMap(([app, own]) =>
    Object.entries(own).map(([name, value]) => [app, `${name}=${value}`]),
  );
  const apps = await Promise.all(
    APPS.map(({ name }) =>
      lab.startApp(name, { args: flags.filter(([app]) => app === name).map(([, flag]) => `--${flag}`) }),
    ),
  );
  const run = (args, input) => plinth(args, { input, env: { KUBECONFIG: lab.controlPlane.kubeconfig } });
  const list = async (kind) => (await lab.client.list(kind)).items;
  const idle = async () => {
    for (const app of [...apps, ...apps]) await app.idle();
  };
  return {
    lab,
    play,
    run,
    list,
    idle,
    async plan(args, input) {
      const { code, stdout, stderr } = await run(
        ['plan', '-o', 'json', ...flags.map(([app, flag]) => `--app-flag=${app}.${flag}`), ...args],
        input,
      );
      expect(stderr).toBe('');
      return { code, text: stdout, ...JSON.parse(stdout) };
    },
    async apply(text) {
      writeFileSync(join(lab.folder, 'edit.yaml'), text);
      await lab.kubectl(['apply', '-f', join(lab.folder, 'edit.yaml')]);
    },
    async settled() {
      const { code, stdout } = await run(['status', '-A', '--wait', '--timeout=90s']);
      expect(code && stdout).toBe(0);
      await idle();
    },
    allocations: async () =>
      (await Promise.all([Net, MacAddress, IpPool].map(list))).flat().flatMap(allocationsIn),
  };
}

let cloud;
beforeAll(async () => void (cloud = await startCloud()), 600_000);
afterAll(() => Promise.all(labs.map((lab) => lab.stop())));

describe('plan', () => {
  const named = (forecast, action) =>
    forecast.objects.filter((each) => each.action === action).map(({ kind, name }) => `${kind} ${name}`);
  const issued = (forecast, action) =>
    forecast.addresses
      .filter((each) => each.action === action && each.ip)
      .map(({ host, ip }) => `${host} ${ip}`)
      .sort();
  const shown = (allocations) =>
    allocations
      .filter(({ ip, preserved }) => ip && !preserved)
      .map(({ host, ip }) => `${host} ${ip}`)
      .sort();
  const kinds = [
    ...new Set(APPS.flatMap((app) => app.assemble(new Map()).uses.map(({ kind }) => kindOf(kind)))),
  ];
  /** What Kubernetes itself adds is left out, and so are markers. */
  const inventory = async () =>
    (
      await Promise.all(
        kinds.map((kind) =>
          cloud.lab.client.list(kind).then(
            ({ items }) => items,
            () => [],
          ),
        ),
      )
    )
      .flat()
      .filter(
        ({ kind, metadata }) =>
          !(
            ['Pod', 'PersistentVolumeClaim'].includes(kind) &&
            metadata.ownerReferences?.some((owner) => owner.kind !== 'OpenStackClient')
          ),
      )
      .filter((object) => !isMarker(object) && object.kind !== 'Event')
      .map(({ kind, metadata }) => `${kind} ${metadata.name}`)
      .filter((name) => !['ConfigMap kube-root-ca.crt', 'ServiceAccount default'].includes(name));
  const without = (all, some) => all.filter((each) => !some.includes(each)).sort();
  /** Which of the equal machines is ready first, and so is claimed, is a matter of timing. A generated password names a revision. */
  const anyMachine = (names) =>
    names.map((name) => name.replace(/(cloudinit-\w+)-openstack-lab.*|(config-data)-\w+$/, '$1$2')).sort();

  test('names the objects and addresses that the examples then get, writes nothing, and afterwards finds no change', async () => {
    await cloud.lab.kubectl(['apply', '-f', 'deploy/examples/00-namespace.yaml']);
    await cloud.play.provide();
    const before = await inventory();
    const forecast = await cloud.plan(EXAMPLES);
    expect([forecast.code, forecast.notReady, await inventory()]).toEqual([1, [], before]);
    expect(forecast.text).not.toContain('example-only');

    await cloud.lab.kubectl(['apply', '-R', '-f', 'deploy/examples']);
    await cloud.settled();
    expect(anyMachine(named(forecast, 'create'))).toEqual(anyMachine(without(await inventory(), before)));
    const ips = (allocations) =>
      allocations.flatMap(({ network, ip }) => (ip ? `${network} ${ip}` : [])).sort();
    const hosts = (allocations) => allocations.map(({ network, host }) => `${network} ${host}`).sort();
    expect([ips(forecast.addresses), hosts(forecast.addresses)]).toEqual([
      ips(await cloud.allocations()),
      hosts(await cloud.allocations()),
    ]);
    expect(await cloud.plan(EXAMPLES)).toMatchObject({ code: 0, objects: [], addresses: [], restarts: [] });
  });

  test.each([
    ['up', 4, undefined],
    ['down', 3, 'control-1'],
  ])('names the hosts, addresses and objects of scaling %s', async (_direction, count, marked) => {
    if (marked) {
      await cloud.lab.kubectl([
        'annotate',
        '-n',
        'openstack',
        'virtualmachine',
        marked,
        'osp-director.openstack.org/delete-host=true',
      ]);
      await cloud.lab.client.mergePatch(
        NetConfig,
        { namespace: 'openstack', name: 'cloud' },
        { spec: { preserveReservations: false } },
      );
      await cloud.settled();
    }
    const edited = example('controlplane/control-plane').replace('roleCount: 3', `roleCount: ${count}`);
    const disks = async () =>
      (await cloud.list(PersistentVolumeClaim)).map(({ kind, metadata }) => `${kind} ${metadata.name}`);
    const objects = await inventory();
    const allocations = shown(await cloud.allocations());
    const disksBefore = await disks();
    const forecast = await cloud.plan(['-f', '-'], edited);
    await cloud.apply(edited);
    await cloud.settled();
    // A VM's disk goes with it, a moment later.
    const lostDisks = await eventually(async () => {
      const lost = without(disksBefore, await disks());
      expect(lost).toHaveLength(marked ? 1 : 0);
      return lost;
    });
    const objectsNow = await inventory();
    const leasesNow = shown(await cloud.allocations());
    expect([issued(forecast, 'issue'), issued(forecast, 'free')]).toEqual([
      without(leasesNow, allocations),
      without(allocations, leasesNow),
    ]);
    expect([named(forecast, 'create').sort(), named(forecast, 'delete').sort()]).toEqual([
      without(objectsNow, objects),
      [...lostDisks, ...without(objects, objectsNow)],
    ]);
    expect(named(forecast, marked ? 'delete' : 'create')).toContain(
      `VirtualMachine ${marked ?? 'control-3'}`,
    );
    expect(issued(forecast, marked ? 'free' : 'issue')).toHaveLength(2);
  });

  test('says which pods a new password restarts and shows no password, and refuses what the server would', async () => {
    const forecast = await cloud.plan(
      ['-f', '-'],
      example('keystone/keystone').replace('example-only-placement', 'another-secret'),
    );
    expect(forecast.restarts).toEqual(['Deployment openstack/placement']);
    expect(forecast.objects).toContainEqual(
      expect.objectContaining({
        name: 'passwords',
        fields: [{ field: 'data.PlacementPassword', from: '(hidden)', to: '(hidden)' }],
      }),
    );
    expect(forecast.text).not.toMatch(
      new RegExp(['another-secret', 'example-only', btoa('another-secret')].join('|')),
    );
    const shrunk = await cloud.run(
      ['plan', '-f', '-'],
      example('controlplane/control-plane').replace('diskSize: 50', 'diskSize: 40'),
    );
    expect(shrunk).toMatchObject({ code: 2, stderr: expect.stringMatching(/<stdin>:\d+: .*diskSize/) });
  });
});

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

describe('export', () => {
  const exported = async (namespace, ...args) => {
    const { code, stdout, stderr } = await cloud.run(['export', '-n', namespace, '-o', 'json', ...args]);
    expect(code && stderr).toBe(0);
    return { text: stdout, stderr, items: JSON.parse(stdout).items };
  };
  const names = (items) => items.map(({ kind, metadata }) => `${kind} ${metadata.name}`);

  test.each([[[]], [['--secrets']]])(
    'with %j has all that its stamps name, is valid, and moves no address in a plan',
    async (args) => {
      const { items, text } = await exported('openstack', ...args);
      const stamped = items
        .flatMap(stampedState)
        .filter(({ kind }) => kind !== 'Node' && (kind !== 'Secret' || args.length > 0));
      expect(stamped.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['IPPool', 'BareMetalHost']));
      expect(names(items)).toEqual(
        expect.arrayContaining(stamped.map(({ kind, name }) => `${kind} ${name}`)),
      );
      expect(items.filter(isMarker)).toEqual([]);
      expect(text.includes('example-only')).toBe(args.length > 0);
      expect(await cloud.run(['validate', '-f', '-'], text)).toMatchObject({
        code: 0,
        stdout: expect.stringContaining('Taken from a cluster'),
      });
      expect(await cloud.plan(['-f', '-'], text)).toMatchObject({ addresses: [], restarts: [] });
    },
  );

  test("with --secrets has no more of another namespace than a Vino's app would read", async () => {
    const secret = (namespace, name, stringData) => ({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { namespace, name },
      stringData,
    });
    const secrets = [
      secret('kube-system', 'refused', { template: 'a' }),
      secret('default', 'no-template', { token: 'a' }),
      secret('default', 'shared', { template: 'a', token: 'b' }),
    ];
    const vino = parse(example('vino-bmh/vino'));
    vino.metadata.namespace = 'tenant';
    vino.spec.nodeSelector.matchLabels = { no: 'node' };
    vino.spec.nodes = secrets.map(({ metadata }) => ({ name: metadata.name, networkDataTemplate: metadata }));
    await cloud.lab.kubectl(['create', 'namespace', 'tenant']);
    await cloud.lab.kubectl(['create', '-f', '-'], [...secrets, vino]);
    await eventually(() => cloud.lab.kubectl(['get', '-n', 'vino-system', 'secret', 'tenant-lab-ca']));

    const { items, stderr } = await exported('tenant', '--secrets');
    expect(items.filter(Secret.is)).toEqual([
      expect.objectContaining({ metadata: expect.objectContaining({ name: 'tenant-lab-ca' }) }),
      { ...secret('default', 'shared'), data: { template: btoa('a') } },
    ]);
    expect(stderr).toContain('Secret kube-system/refused is left out');
    const permitted = await exported(
      'tenant',
      '--secrets',
      '--app-flag=vino-bmh.template-namespaces=kube-system',
    );
    expect(names(permitted.items.filter(Secret.is))).toEqual(['Secret tenant-lab-ca', 'Secret refused']);
    await cloud.lab.kubectl(['delete', 'vino', '-n', 'tenant', 'lab']);
  });

  test('has a ledger whose deletion waits for its hosts, and names what it leaves out', async () => {
    const kubectl = (...args) => cloud.lab.kubectl(['-n', 'doomed', ...args]);
    const manifests = parseAllDocuments(`${example('netconfig/networks')}---\n${example('netconfig/hosts')}`)
      .map((document) => document.toJS())
      .map((object) => ({ ...object, metadata: { name: object.metadata.name } }));
    manifests[0].spec.attachConfigurations.trunk.nodeNetworkConfigurationPolicy.desiredState.interfaces[0].name =
      'br-doomed';
    await kubectl('create', 'namespace', 'doomed');
    await cloud.lab.kubectl(['create', '-n', 'doomed', '-f', '-'], manifests);
    await cloud.settled();
    await kubectl('delete', 'osnet/storage', 'osnetconfig/cloud', '--wait=false');

    const { items, stderr } = await exported('doomed');
    expect(items.filter(Net.is).map(({ metadata }) => metadata.name)).toEqual([
      'ctlplane',
      'internalapi',
      'storage',
    ]);
    expect(stderr).toContain('OpenStackNetConfig cloud is left out, since it is being deleted');
    await kubectl('delete', 'osipset', '--all');
    await kubectl('wait', '--for=delete', 'osnetconfig/cloud');
  });

  test('has what an orphaning delete has left, and a Vino without its password applies and touches no host', async () => {
    const { items, stderr } = await exported('openstack');
    expect(stderr).toContain('Vino lab: a password or key in spec.bmcCredentials.password is left out');
    const credentials = async () =>
      (await cloud.list(Secret)).filter(({ metadata }) => metadata.name.endsWith('-credentials'));
    const before = await credentials();
    await cloud.lab.kubectl(['delete', 'vino', '-n', 'openstack', 'lab', '--cascade=orphan']);
    const left = (await exported('openstack')).items;
    const state = (all) => names(all.filter((object) => IpPool.is(object) || BareMetalHost.is(object)));
    expect([state(left), names(left.filter(isMarker))]).toEqual([
      state(items),
      ['ConfigMap plinth.airship.vino.lab'],
    ]);

    await cloud.lab.kubectl(['create', '-f', '-'], items.filter(Vino.is));
    await eventually(async () =>
      expect((await cloud.run(['status', '-n', 'openstack'])).stdout).toMatch(
        /Vino lab \(Waiting\)\n.*has no password.*\n.*next: set spec.bmcCredentials.password/,
      ),
    );
    await cloud.apply(example('vino-bmh/vino'));
    await cloud.settled();
    expect(await credentials()).toEqual(before);
  });
});

test('an export, applied to an empty cluster with the apps running, gives the same addresses and keys with no reservation preserved', async () => {
  const keysOf = async ({ list }) =>
    (await list(Secret))
      .filter(({ metadata }) =>
        ['keystone', 'tripleo-passwords', 'osp-controlplane-ssh-keys'].includes(metadata.name),
      )
      .map(({ data }) => data);
  const plain = await cloud.run(['export', '-n', 'openstack']);
  expect([plain.stdout.includes('kind: Secret'), plain.stderr]).toEqual([
    false,
    expect.stringContaining('Secrets are left out'),
  ]);
  const { stdout } = await cloud.run(['export', '-n', 'openstack', '--secrets']);
  expect(stdout).not.toMatch(/\buid:|ownerReferences|resourceVersion/);
  expect((await cloud.list(NetConfig))[0].spec.preserveReservations).toBe(false);

  const restored = await startCloud();
  restored.play.agents.takeDisksOf(cloud.play.agents);
  await restored.lab.kubectl(['apply', '-f', 'deploy/examples/00-namespace.yaml']);
  await restored.play.provide();
  await restored.apply(stdout);
  // A restored VM is not started, as it may have been fenced.
  for (const { metadata } of await restored.list(VirtualMachine))
    await eventually(() =>
      restored.lab.client.request({
        method: 'PUT',
        path: `/apis/subresources.kubevirt.io/v1/namespaces/openstack/virtualmachines/${metadata.name}/start`,
        body: {},
      }),
    );
  await restored.settled();
  expect([await restored.allocations(), await keysOf(restored)]).toEqual([
    await cloud.allocations(),
    await keysOf(cloud),
  ]);
  expect((await keysOf(restored)).length).toBe(3);
  await restored.lab.stop();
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
