import { Net, NetConfig } from '@plinth/api-director';
import { Secret } from '@plinth/api-kubernetes';
import { BareMetalHost, VirtualMachine } from '@plinth/api-machines';
import { IpPool, Vino } from '@plinth/api-vino';
import { isMarker, stampedState } from '@plinth/runtime';
import { parse, parseAllDocuments } from 'yaml';
import { eventually, example, startCloud, withVms } from './cloud';

jest.setTimeout(300_000);

let cloud;
beforeAll(async () => {
  cloud = await startCloud();
  await cloud.prepare();
  await cloud.applyExamples();
  // This leaves a gap among the hosts and addresses, which a new install would not have.
  await cloud.apply(withVms(4));
  await cloud.settled();
  await cloud.markVm('control-1');
  await cloud.apply(withVms(3));
  await cloud.settled();
}, 600_000);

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
    expect(names(items)).toEqual(expect.arrayContaining(stamped.map(({ kind, name }) => `${kind} ${name}`)));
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
  await restored.prepare();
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
