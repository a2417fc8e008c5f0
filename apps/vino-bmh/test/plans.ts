// Inputs for tables of decisions, and ways to read the plans that come of them.
import { secretValue } from '@plinth/api-kubernetes';
import { VALUES_ANNOTATION } from '@plinth/api-vino';
import { textOf } from '@plinth/conditions';
import { isRedundant } from '@plinth/runtime';
import { parse } from 'yaml';
import { plan } from '../src/plan';
import { daemonSetTemplate, network, RUNTIME, template, vino } from './fixtures';

export const node = (name, { address = '192.0.2.1', labels = {}, annotations = {} } = {}) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name, labels, annotations },
  status: {
    addresses: [
      { type: 'ExternalIP', address: '198.51.100.1' },
      ...(address ? [{ type: 'InternalIP', address }] : []),
    ],
  },
});

export const pod = (nodeName, isReady = true) => ({
  metadata: { namespace: RUNTIME, name: `pod-${nodeName}`, uid: `uid-${nodeName}` },
  spec: { nodeName },
  status: { conditions: [{ type: 'Ready', status: isReady ? 'True' : 'False' }] },
});

export const byName = (objects) => new Map(objects.map((object) => [object.metadata.name, object]));

export const without = (map, ...names) =>
  byName([...map.values()].filter(({ metadata }) => !names.some((name) => metadata.name.startsWith(name))));

/** Vino `ns/v` with one VM on node `a`, whose pod is ready. */
export const given = (spec = {}, { nodes = [node('a')], text = undefined, ...others } = {}) => ({
  vino: vino('ns', 'v', { networks: [network()], ...spec }),
  settings: { namespace: RUNTIME, templateNamespaces: ['default'] },
  otherVinos: [],
  restoredVinos: [],
  othersHosts: [],
  daemonSetTemplate: daemonSetTemplate(),
  networkTemplates: [template('ns', text)],
  nodes,
  pods: nodes.map(({ metadata }) => pod(metadata.name)),
  pools: [],
  daemonSets: new Map(),
  configMap: undefined,
  hosts: new Map(),
  secrets: new Map(),
  hasMetal3: true,
  agentImages: undefined,
  flavors: undefined,
  agentPods: [],
  records: new Map(),
  othersRecords: new Map(),
  hasHypervisorCrd: true,
  newKey: undefined,
  now: new Date('2030-01-01T12:00:00Z'),
  ...others,
});

export const edited = (inputs, spec) => ({
  ...inputs,
  vino: { ...inputs.vino, spec: { ...inputs.vino.spec, ...spec } },
});

export const writesOf = (inputs, planner = plan) =>
  planner(inputs)
    .steps.flatMap(({ writes = [] }) => writes)
    .filter((write) => !isRedundant(write));

/** The objects of a kind that the plan writes. */
export const written = (inputs, kind, planner = plan) =>
  writesOf(inputs, planner)
    .filter((write) => write.object?.kind === kind)
    .map(({ object }) => JSON.parse(JSON.stringify(object)));

export const deleted = (inputs, planner = plan) =>
  writesOf(inputs, planner)
    .filter(({ type }) => type === 'delete')
    .map(({ live }) => live.metadata.name);

const including = (objects, added) =>
  [...byName([...objects, ...added]).values()].sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));

/** The inputs of the next pass, if only the pools were written. */
export const recorded = (inputs) => ({
  ...inputs,
  pools: including(inputs.pools, written(inputs, 'IPPool')),
});

/** The inputs once the pools, and then what shows their addresses, have been written. */
export function built(first) {
  const inputs = recorded(first);
  return {
    ...inputs,
    nodes: including(inputs.nodes, written(inputs, 'Node')),
    hosts: byName(including(inputs.hosts.values(), written(inputs, 'BareMetalHost'))),
    secrets: byName(including(inputs.secrets.values(), written(inputs, 'Secret'))),
  };
}

/** The inputs once each pod has the record of what it started with. */
export function started(inputs) {
  const writes = writesOf(inputs).filter(({ type }) => type === 'annotations');
  const pods = inputs.pods.map((each) => {
    const { annotations = each.metadata.annotations } = writes.find(({ live }) => live === each) ?? {};
    return { ...each, metadata: { ...each.metadata, annotations } };
  });
  return { ...inputs, pods };
}

export function withHost(inputs, name, spec, annotations = {}) {
  const host = inputs.hosts.get(name);
  const metadata = { ...host.metadata, annotations: { ...host.metadata.annotations, ...annotations } };
  return {
    ...inputs,
    hosts: new Map(inputs.hosts).set(name, { ...host, metadata, spec: { ...host.spec, ...spec } }),
  };
}

export const messagesOf = (inputs) =>
  plan(inputs)
    .steps.map(({ outcome }) => textOf(outcome))
    .join('\n');

export const problemsOf = (inputs) =>
  plan(inputs)
    .steps.filter(({ outcome }) => outcome.kind === 'stalled')
    .map(({ outcome }) => textOf(outcome));

/** `allocatedTo` of every entry, with one of its fields. */
export const ledgerOf = ({ pools }, field = 'ip') =>
  Object.fromEntries(
    pools.flatMap(({ spec }) => spec.allocatedIPs.map((entry) => [entry.allocatedTo, entry[field]])),
  );

/** As Ansible reads it. */
export const valuesOn = ({ metadata }) => parse(metadata.annotations[VALUES_ANNOTATION], { version: '1.1' });

export const networkDataOf = ({ secrets }, host = 'ns-v-a-worker-0') =>
  secretValue(secrets.get(`${host}-network-data`), 'networkData');
