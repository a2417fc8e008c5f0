import { complete, defineKind, Namespace } from '@plinth/api-kubernetes';

export { ConfigMap, Deployment, Secret } from '@plinth/api-kubernetes';

const kind = (group, name, plural) =>
  defineKind({ group, version: 'v1', kind: name, plural, namespaced: true });

export const Widget = kind('example.test', 'Widget', 'widgets');
export const Gadget = kind('example.test', 'Gadget', 'gadgets');

let namespaces = 0;

export async function newNamespace(lab) {
  const name = `test-${++namespaces}`;
  await lab.client.create(Namespace, complete(Namespace, { metadata: { name } }));
  return name;
}
