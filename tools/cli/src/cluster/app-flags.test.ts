import { BareMetalHost } from '@plinth/api-machines';
import { appFlags } from './app-flags';

const host = (namespace, kind) => ({ metadata: { namespace }, spec: { consumerRef: kind && { kind } } });
const claimed = (namespace) => host(namespace, 'OpenStackBaremetalSet');
const deployment = {
  metadata: { labels: { 'app.kubernetes.io/name': 'controlplane' } },
  spec: { template: { spec: { containers: [{ args: ['--log-level=info'] }] } } },
};

test.each([
  ['that of the claimed hosts', [claimed('a'), host('b'), host('c', 'Machine')], [], [], 'a'],
  ['the default if claimed hosts are in several', [claimed('a'), claimed('b')], [], [], undefined],
  ['the default if the Deployment names none', [claimed('a')], [deployment], [], undefined],
  ['the one that is given', [claimed('a')], [], ['controlplane.host-namespace=z'], 'z'],
])("controlplane's host namespace is %s", async (_which, hosts, deployments, given, expected) => {
  const cluster = { listAnywhere: async (kind) => (kind === BareMetalHost ? hosts : deployments) };
  expect((await appFlags(cluster, given)).flags.get('controlplane').get('host-namespace')).toBe(expected);
});

test("an app in the combined Deployment has the common flags and its own, and no other app's", async () => {
  const args = [
    'run',
    'keystone',
    'placement',
    '--shards=2',
    '--keystone.default-image=a.b/c',
    '--placement.gateway=x/y',
  ];
  const combined = {
    metadata: { labels: { 'app.kubernetes.io/name': 'combined' } },
    spec: { template: { spec: { containers: [{ args }] } } },
  };
  const cluster = { listAnywhere: async (kind) => (kind === BareMetalHost ? [] : [combined]) };
  const { flags, guessed } = await appFlags(cluster, []);
  expect(Object.fromEntries(flags.get('keystone'))).toEqual({ shards: '2', 'default-image': 'a.b/c' });
  expect(guessed).toEqual(['netconfig', 'controlplane', 'vino-bmh']);
});
