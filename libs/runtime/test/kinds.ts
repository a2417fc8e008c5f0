import { complete, defineKind, Namespace } from '@plinth/api-kubernetes';

const kind = (group, name, plural) =>
  defineKind({ group, version: 'v1', kind: name, plural, namespaced: true });

export const ConfigMap = kind('', 'ConfigMap', 'configmaps');
export const Secret = kind('', 'Secret', 'secrets');
export const Deployment = kind('apps', 'Deployment', 'deployments');
export const Widget = kind('example.test', 'Widget', 'widgets');
export const Gadget = kind('example.test', 'Gadget', 'gadgets');

let namespaces = 0;

export async function newNamespace(lab) {
  const name = `test-${++namespaces}`;
  await lab.client.create(Namespace, complete(Namespace, { metadata: { name } }));
  return name;
}
