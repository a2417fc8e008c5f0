import { PersistentVolumeClaim } from '@plinth/api-kubernetes';
import { isMarker } from '@plinth/runtime';
import { APPS } from '../src/apps';
import { kindOf } from '../src/kinds';
import { eventually, example, startCloud, withVms } from './cloud';
import { EXAMPLES } from './plinth';

// Each forecast is applied, and the next begins from the result.

jest.setTimeout(300_000);

let cloud;
beforeAll(async () => void (cloud = await startCloud()), 600_000);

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
  await cloud.prepare();
  const before = await inventory();
  const forecast = await cloud.plan(EXAMPLES);
  expect([forecast.code, forecast.notReady, await inventory()]).toEqual([1, [], before]);
  expect(forecast.text).not.toContain('example-only');

  await cloud.applyExamples();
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
  if (marked) await cloud.markVm(marked);
  const edited = withVms(count);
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
  expect(named(forecast, marked ? 'delete' : 'create')).toContain(`VirtualMachine ${marked ?? 'control-3'}`);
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
