import { portable } from './portable';

test("an exported Secret keeps its consumers' finalizers, and no others", () => {
  const finalizersAfter = (finalizers) =>
    portable({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a', finalizers } }).metadata.finalizers;
  expect([
    finalizersAfter(['openstack.org/ac-secret-protection', 'openstack.org/nova-ac-consumer']),
    finalizersAfter(['example.org/other']),
  ]).toEqual([['openstack.org/nova-ac-consumer'], undefined]);
});
