import { IpSet, Net } from '@plinth/api-director';
import { client, controlPlane, demandOf, hostMap, ipSet, object, vmSet } from '../../test/fixtures';

const createdAt = (second, consumer) => ({
  ...consumer,
  metadata: { ...consumer.metadata, creationTimestamp: `2026-01-01T00:00:0${second}Z` },
});
const namedSet = (role, hosts) => ({ ...ipSet(role, 1), status: { hosts } });
const served = (hostname) => ({ [hostname]: { hostname, ipaddresses: { ctlplane: '10.0.0.10/24' } } });
const roles = ({ requests }) =>
  Object.fromEntries(
    [...requests].map(([hostname, { claim }]) => [hostname, `${claim.role} on ${[...claim.subnets]}`]),
  );
const refused = ({ refusals }) => [...refusals.keys()].map(({ consumer }) => consumer.kind);

test.each([
  ['17.1 in the spec', { openStackRelease: '17.1' }, undefined, 'Redis on internal_api'],
  ['17.0 in the status alone', {}, '17.0', 'Redis on internal_api'],
  [
    'a service of its own choosing',
    { openStackRelease: 'wallaby', additionalServiceVIPs: { REDIS: 'storage' } },
    undefined,
    'REDIS on storage',
  ],
  ['16.2, which has none', { openStackRelease: '16.2' }, undefined, 'ControlPlane on ctlplane'],
])('service VIPs of a control plane with %s', (_name, spec, ospVersion, redis) => {
  const plane = controlPlane(['controlplane', 'redis'], ['ctlplane'], spec);
  expect(roles(demandOf({ ...plane, status: { ...plane.status, ospVersion } }))).toEqual({
    controlplane: 'ControlPlane on ctlplane',
    redis,
  });
});

test('a role goes to the older consumer, whatever its kind, and the loser keeps what it has', () => {
  const demand = demandOf(
    createdAt(2, vmSet('Web', ['web-5'])),
    createdAt(1, namedSet('web', hostMap(['web-0']))),
  );
  expect([roles(demand), refused(demand)]).toEqual([{ 'web-0': 'web on ctlplane' }, ['OpenStackVMSet']]);
  expect(demand.keeperOf({ role: 'Web', hostname: 'web-5' }, () => true).consumer.kind).toBe(
    'OpenStackVMSet',
  );
});

test('a consumer that has addresses keeps its role against an older one', () => {
  expect(
    refused(demandOf(createdAt(1, vmSet('Web', ['web-0'])), createdAt(2, namedSet('Web', served('web-0'))))),
  ).toEqual(['OpenStackVMSet']);
});

test('a hostname stays with the consumer that shows its address, also when an older one grows into it', () => {
  const older = createdAt(1, namedSet('Web', { ...served('web-1'), ...hostMap(['web-0']) }));
  const younger = createdAt(2, { ...client('web'), status: { netStatus: served('web-0') } });
  const demand = demandOf(older, younger);
  expect([roles(demand), refused(demand)]).toEqual([
    { 'web-0': 'OpenstackClientweb on ctlplane' },
    ['OpenStackIPSet'],
  ]);
});

describe('after a restore, the ledger says who had what', () => {
  const ledger = (role, hostname) =>
    object(Net, 'ctlplane', {
      nameLower: 'ctlplane',
      roleReservations: { [role]: { reservations: [{ hostname, deleted: false }] } },
    });

  test('a role goes to the consumer on whose subnet it is recorded', () => {
    const twin = object(IpSet, 'a-copy', { roleName: 'Web', networks: ['storage'] });
    const { refusals } = demandOf(ledger('Web', 'web-0'), createdAt(1, twin), createdAt(2, ipSet('Web', 1)));
    expect([...refusals.keys()].map(({ consumer }) => consumer.metadata.name)).toEqual(['a-copy']);
  });

  test('a hostname stays with the consumer that has no status yet', () => {
    expect(
      refused(demandOf(ledger('Db', 'node-0'), vmSet('Db'), namedSet('Node', hostMap(['node-0'])))),
    ).toEqual(['OpenStackIPSet']);
  });
});
