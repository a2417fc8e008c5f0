// What is no longer wanted goes in this order, each once the one before is gone: a host, its Secrets and its VM, its
// addresses, and last its node's annotation.
import { annotationOf, isTerminating, type KubeObject, Node, Secret } from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import {
  HOLDER_ANNOTATION,
  ID_LABEL,
  NODE_ANNOTATION,
  RELEASE_ANNOTATION,
  VALUES_ANNOTATION,
} from '@plinth/api-vino';
import { awaiting, done, stalled, waiting } from '@plinth/conditions';
import { remove, type Step, update } from '@plinth/runtime';
import { isMarkedForDeletion } from './in-use';
import type { Inputs } from './inputs';
import { isLabelledFor, isUnlabelled, keyOf, stemOf, stemOfSecret } from './names';

export interface Scope {
  /** The hosts and nodes, by name, that stay. */
  readonly wanted: ReadonlySet<string>;
  /** Hosts and nodes that are this Vino's even if the original, which marked nothing, made them. */
  readonly inherited?: ReadonlySet<string>;
}

const isSurplus = (object: KubeObject, host: string, { wanted, inherited }: Scope, { vino }: Inputs) =>
  !wanted.has(host) && (isUnlabelled(object) ? inherited?.has(host) : isLabelledFor(vino, object));

/** The Secrets of surplus hosts that are gone. */
const orphansOf = (scope: Scope, inputs: Inputs): Secret[] =>
  [...inputs.secrets.values()].filter((secret) => {
    const host = stemOfSecret(secret.metadata.name);
    const isOfHost = host !== secret.metadata.name && host !== stemOf(inputs.vino);
    return (
      isOfHost && isSurplus(secret, host, scope, inputs) && !inputs.hosts.has(host) && !isTerminating(secret)
    );
  });

/** For the surplus hosts, and the Secrets of those that are gone. None of these steps is ready. */
export const surplusSteps = (scope: Scope, inputs: Inputs): Step[] => [
  ...[...inputs.hosts.values()]
    .filter((host) => isSurplus(host, host.metadata.name, scope, inputs))
    .map(removeHost),
  ...orphansOf(scope, inputs).map((secret) => ({
    id: `surplus-secret/${secret.metadata.name}`,
    writes: [remove(Secret, secret)],
    outcome: waiting('Deleting', 'removing the Secrets of deleted hosts'),
  })),
];

function removeHost(host: BareMetalHost): Step {
  const { name } = host.metadata;
  const id = `surplus/${name}`;
  const awaited = awaiting(host);
  const consumer = host.spec?.consumerRef;
  if (consumer && !isMarkedForDeletion(host)) {
    const { kind = 'its consumer', namespace = '', name: consumerName = '' } = consumer;
    const cause = `BareMetalHost ${name} is no longer wanted, but ${kind} ${namespace}/${consumerName} uses it`;
    const remedy = `release it there, or give it the annotation ${RELEASE_ANNOTATION}=true`;
    return { id, outcome: stalled('HostInUse', cause, { remedy, awaited }) };
  }
  // Exact, so that the host is not deleted if it has been claimed since it was read.
  const writes = [remove(BareMetalHost, host, { exact: true })];
  return {
    id,
    writes,
    outcome: waiting('Deleting', `waiting for metal3 to finish deleting BareMetalHost ${name}`, { awaited }),
  };
}

/** Gives up each node that has nothing of the Vino's left, once the steps that it comes `after` are ready. */
export function departureSteps(scope: Scope, after: readonly Step[], inputs: Inputs): Step[] {
  if (orphansOf(scope, inputs).length > 0) return [];
  const { wanted, inherited } = scope;
  const needs = after.map(({ id }) => id);
  const { vino, nodes, hosts } = inputs;
  const occupied = new Set(
    [...hosts.values()]
      .filter((host) => isLabelledFor(vino, host))
      .map((host) => annotationOf(host, NODE_ANNOTATION)),
  );
  return nodes.flatMap((node) => {
    const { name, annotations = {} } = node.metadata;
    const holder = annotationOf(node, HOLDER_ANNOTATION);
    const isOurs =
      holder === undefined
        ? inherited?.has(name) && VALUES_ANNOTATION in annotations
        : holder === keyOf(vino);
    if (!isOurs || wanted.has(name) || occupied.has(name) || inputs.records.has(name)) return [];
    const others = Object.entries(annotations).filter(
      ([key]) => key !== VALUES_ANNOTATION && key !== HOLDER_ANNOTATION,
    );
    const labels =
      node.metadata.labels &&
      Object.fromEntries(Object.entries(node.metadata.labels).filter(([key]) => key !== ID_LABEL));
    const metadata = { ...node.metadata, labels, annotations: Object.fromEntries(others) };
    return { id: `departure/${name}`, needs, writes: [update(Node, { metadata }, node)], outcome: done };
  });
}
