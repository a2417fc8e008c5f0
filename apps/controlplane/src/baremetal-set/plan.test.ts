import { ownerLabels } from '@plinth/api-director';
import { baremetalSet, host, IMAGE, issued, secret, sshSecret } from '../../test/fixtures';
import { plan, planTeardown } from './plan';

const SERVED = 'http://192.0.2.1/served.qcow2';
const FAILED_DEPLOY = {
  state: 'provisioning',
  operationalStatus: 'error',
  hostSpec: { image: { url: SERVED } },
};
const consumerRef = { kind: 'OpenStackBaremetalSet', name: 'compute' };

function inputsOf({ state = 'available', operationalStatus, hostSpec, spec, provisionServer, entries }) {
  const entry = { hostRef: 'p-a', provisioningState: state, ipaddresses: { ctlplane: '10.0.0.10/24' } };
  return {
    set: { ...baremetalSet('p', 1, spec), status: { baremetalHosts: { 'compute-0': entry, ...entries } } },
    ...issued('Compute', { 'compute-0': '10.0.0.10' }),
    machines: [
      {
        ...host('p', 'a', { consumerRef, ...hostSpec }),
        status: { provisioning: { state }, operationalStatus },
      },
    ],
    rivals: [],
    markers: [],
    planes: [],
    secrets: new Map(),
    sshSecret: sshSecret(),
    hasMetal3: true,
    hostNamespace: 'hosts',
    provisionServer,
  };
}

const hostWrites = ({ steps }) =>
  steps.flatMap(({ writes = [] }) => writes).filter(({ kind }) => kind.kind === 'BareMetalHost');

test.each([
  ['a new host gets the image and is switched on', {}, IMAGE, true],
  [
    "a provision server's URL wins",
    { provisionServer: { metadata: { name: 'server' }, status: { localImageUrl: SERVED } } },
    SERVED,
    true,
  ],
  [
    'a server that does not exist leaves baseImageUrl',
    { spec: { provisionServerName: 'server' } },
    IMAGE,
    true,
  ],
  [
    'a provisioned host keeps its image, and stays off if fenced',
    { state: 'provisioned', hostSpec: { image: { url: SERVED } } },
    SERVED,
    false,
  ],
  [
    'so does one whose status was lost',
    { state: 'registering', hostSpec: { image: { url: SERVED } } },
    SERVED,
    false,
  ],
  [
    'a host in the middle of a deploy keeps its image',
    { state: 'provisioning', hostSpec: { image: { url: SERVED } } },
    SERVED,
    false,
  ],
  ['a host whose deploy has failed gets the corrected image', FAILED_DEPLOY, IMAGE, false],
])('%s', (_name, given, url, online) => {
  expect(hostWrites(plan(inputsOf(given)))).toMatchObject([{ object: { spec: { image: { url }, online } } }]);
});

test.each([
  ['a failed deploy names the image first', FAILED_DEPLOY, `check that it can fetch ${SERVED}`],
  ['any other error names the host', { ...FAILED_DEPLOY, state: 'provisioned' }, 'repair it'],
])('the remedy for %s', (_name, given, start) => {
  const { outcome } = plan(inputsOf(given)).steps.find((step) => step.outcome.kind === 'stalled');
  expect(outcome.remedy.slice(0, start.length)).toBe(start);
});

test.each([
  [undefined, { checksum: `${IMAGE}.md5sum` }],
  ['A'.repeat(64), { checksum: 'a'.repeat(64), checksumType: 'sha256' }],
  ['b'.repeat(128), { checksum: 'b'.repeat(128), checksumType: 'sha512' }],
])('the checksum %s reaches a new host', (baseImageChecksum, expected) => {
  const [{ object }] = hostWrites(plan(inputsOf({ spec: { baseImageChecksum } })));
  expect(object.spec.image).toEqual({ url: IMAGE, ...expected });
});

test('a corrected checksum reaches a host whose deploy has failed, and no provisioned one', () => {
  const image = { url: IMAGE, checksum: 'a'.repeat(64), checksumType: 'sha256' };
  const given = { hostSpec: { image }, spec: { baseImageChecksum: 'b'.repeat(64) } };
  const checksumOf = (more) =>
    hostWrites(plan(inputsOf({ ...more, ...given })))[0].object.spec.image.checksum[0];
  expect([checksumOf(FAILED_DEPLOY), checksumOf({ state: 'provisioned' })]).toEqual(['b', 'a']);
});

test("a new host's network data has the MAC of its NIC", () => {
  const inputs = inputsOf({});
  inputs.machines[0].status.hardware = { nics: [{ name: 'enp1s0', mac: '02:00:00:00:00:0a' }] };
  const { object } = plan(inputs)
    .steps.flatMap(({ writes = [] }) => writes)
    .find((write) => write.object?.data?.networkData);
  expect(JSON.parse(atob(object.data.networkData)).links).toMatchObject([
    { ethernet_mac_address: '02:00:00:00:00:0a' },
  ]);
});

test('with neither a server nor a URL, the set waits and names the server', () => {
  const planned = plan(inputsOf({ spec: { provisionServerName: 'server', baseImageUrl: undefined } }));
  expect(hostWrites(planned)).toEqual([]);
  expect(planned.steps.map(({ outcome }) => outcome)).toContainEqual(
    expect.objectContaining({
      kind: 'waiting',
      reason: 'OpenStackProvisionServerNotFound',
      cause: expect.stringContaining('server does not exist'),
      awaited: { kind: 'OpenStackProvisionServer', name: 'server' },
    }),
  );
});

describe('a provision server', () => {
  const SHA = 'c'.repeat(64);
  const serverOf = (status) => ({
    kind: 'OpenStackProvisionServer',
    metadata: { name: 'server', generation: 2 },
    status: {
      observedGeneration: 2,
      conditions: [{ type: 'Ready', status: 'True' }],
      localImageUrl: SERVED,
      localImageChecksum: SHA,
      ...status,
    },
  });
  const reasonsOf = ({ steps }) =>
    steps.flatMap(({ outcome }) => (outcome.kind === 'ready' ? [] : outcome.reason));

  test('gives a new host its URL and SHA-256', () => {
    const [{ object }] = hostWrites(plan(inputsOf({ provisionServer: serverOf() })));
    expect(object.spec.image).toEqual({ url: SERVED, checksum: SHA, checksumType: 'sha256' });
  });

  test.each([
    ['is not serving', { localImageUrl: undefined }, {}, 'OpenStackProvisionServerNotReady'],
    ['has not seen its new spec', { observedGeneration: 1 }, {}, 'OpenStackProvisionServerNotReady'],
    ['has another image than the set states', {}, { baseImageChecksum: 'd'.repeat(64) }, 'ChecksumMismatch'],
  ])('that %s holds a new host back, and not one that has its image', (_name, status, spec, reason) => {
    const given = { provisionServer: serverOf(status), spec };
    const fresh = plan(inputsOf(given));
    expect([hostWrites(fresh), reasonsOf(fresh)]).toEqual([[], [reason]]);
    const running = plan(inputsOf({ ...given, state: 'provisioned', hostSpec: { image: { url: IMAGE } } }));
    expect([hostWrites(running)[0].object.spec.image, reasonsOf(running)]).toEqual([{ url: IMAGE }, []]);
  });
});

test('deletion unclaims a host that comes after an unassigned and a vanished one', () => {
  const entries = {
    'a-0': { hostRef: 'unassigned' },
    'a-1': { hostRef: 'gone', provisioningState: 'provisioned' },
  };
  const planned = planTeardown(inputsOf({ entries }));
  expect(hostWrites(planned).map(({ object }) => object.spec)).toEqual([{ online: false }]);
  expect(planned.steps.every(({ outcome }) => outcome.kind === 'ready')).toBe(true);
});

test("an unclaimed machine's Secret is spared if the machine's next set has written it since", () => {
  const inputs = inputsOf({});
  const name = 'compute-cloudinit-userdata-p-b';
  inputs.secrets.set(name, secret(name, {}, { labels: ownerLabels(inputs.set, 'osp-baremetalset') }));
  expect(plan(inputs).steps.at(-1).writes).toMatchObject([
    { type: 'delete', exact: true, live: { metadata: { name } } },
  ]);
});
