import { defineKind } from '@plinth/api-kubernetes';
import { createNamespace, nextNamespaceName } from '@plinth/lab/testing';

export { ConfigMap, Deployment, Secret } from '@plinth/api-kubernetes';

const kind = (group, name, plural) =>
  defineKind({ group, version: 'v1', kind: name, plural, namespaced: true });

export const Widget = kind('example.test', 'Widget', 'widgets');
export const Gadget = kind('example.test', 'Gadget', 'gadgets');

export const newNamespace = (lab) => createNamespace(lab, nextNamespaceName());
