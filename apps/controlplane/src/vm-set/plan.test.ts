import { ownerLabels } from '@plinth/api-director';
import { controllerReference } from '@plinth/api-kubernetes';
import { baseImage } from '@plinth/lab-stand-ins';
import { adoptsAny } from '@plinth/runtime';
import { issued, MARK, sshSecret, vmSet } from '../../test/fixtures';
import { gather } from './gather';
import { plan, planTeardown } from './plan';
import { renderVm } from './render';

function inputsOf(count, metadata = {}) {
  const set = {
    ...vmSet('Controller', count),
    metadata: { name: 'controller', namespace: 'cloud', uid: 'abcd-1' },
    status: { vmHosts: { 'controller-0': { ipaddresses: { ctlplane: '10.0.0.10/24' } } } },
  };
  const vm = renderVm({ set, nics: [], dns: { servers: [] } }, 'controller-0', undefined);
  const owned = { labels: ownerLabels(set, 'osp-vmset'), ownerReferences: [controllerReference(set)] };
  return {
    set,
    ...issued('Controller', { 'controller-0': '10.0.0.10' }),
    vms: new Map([['controller-0', { ...vm, metadata: { name: 'controller-0', ...owned, ...metadata } }]]),
    wirings: [{ net: 'ctlplane', multus: 'ctlplane', attachments: [{ status: { attachType: 'bridge' } }] }],
    baseImage: baseImage({ name: 'base' }),
    rivals: [],
    markers: [],
    planes: [],
    secrets: new Map(),
    fencing: { token: { metadata: { name: 'token' }, data: { token: btoa('token') } } },
    sshSecret: sshSecret(),
    hasKubeVirt: true,
  };
}

const vmWrites = ({ steps }) =>
  steps.flatMap(({ writes = [] }) => writes).filter(({ kind }) => kind.kind === 'VirtualMachine');

test.each([
  ['a scale-down', () => plan(inputsOf(0, MARK.metadata))],
  ["the set's deletion", () => planTeardown(inputsOf(1))],
])('%s spares a VM whose mark or owner has changed since it was read', (_what, planned) => {
  expect(vmWrites(planned())).toMatchObject([{ type: 'delete', exact: true }]);
});

test.each([
  ['has its owner', {}, false],
  ['has been orphaned', { ownerReferences: undefined }, true],
])('whether the API server must confirm the set before it writes a VM that %s', (_what, metadata, must) => {
  const inputs = inputsOf(1, metadata);
  const planned = plan(inputs);
  expect([
    vmWrites(planned).map(({ type }) => type),
    planned.irreversible || adoptsAny(inputs.set, planned.steps),
  ]).toEqual([['apply'], must]);
});

test('one more VM renders no other host again, and a change of the spec renders all', () => {
  const inputs = inputsOf(1);
  const withSpec = (spec) => ({ ...inputs, set: { ...inputs.set, spec: { ...inputs.set.spec, ...spec } } });
  const [first] = vmWrites(plan(inputs));
  expect(vmWrites(plan(withSpec({ vmCount: 2 })))[0]).toBe(first);
  expect(vmWrites(plan(withSpec({ cores: 99 })))[0].object.spec.template.spec.domain.cpu.cores).toBe(99);
});

test('a host names its VM once that exists', () => {
  const hostRefWith = (inputs) => plan(inputs).hosts['controller-0'].hostRef;
  expect(hostRefWith({ ...inputsOf(1), vms: new Map() })).toBe('unassigned');
  expect(hostRefWith(inputsOf(1))).toBe('controller-0');
});

test('a teardown reads only the VMs and the base image, so that nothing else can keep it from being confirmed', async () => {
  const { set } = inputsOf(1);
  const kinds = new Set();
  const finding = (found) => async (kind) => kinds.add(kind.kind) && found;
  const read = { get: finding(undefined), list: finding([]), isInstalled: () => true };
  await gather({ ...set, metadata: { ...set.metadata, deletionTimestamp: 'now' } }, { read });
  expect([...kinds].sort()).toEqual(['DataVolume', 'PersistentVolumeClaim', 'VirtualMachine']);
});
