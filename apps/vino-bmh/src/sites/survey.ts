import {
  annotationOf,
  groupBy,
  hasLabels,
  isTerminating,
  type Labels,
  type Node,
} from '@plinth/api-kubernetes';
import type { BareMetalHost } from '@plinth/api-machines';
import { HOLDER_ANNOTATION } from '@plinth/api-vino';
import { isTrue, type Outcome } from '@plinth/conditions';
import { runsAgent } from '../agent/mode';
import { hostsByNode } from '../in-use';
import type { Inputs } from '../inputs';
import { hostOfKey } from '../ledger/keys';
import { hostNameOf, keyOf } from '../names';
import { vmNamesOf } from '../spec/layout';
import { type Start, startsOf } from './pods';
import { nodeConflict } from './rivals';

/** A node on which the Vino has, or is to have, hosts. */
export interface Site {
  readonly node: Node;
  readonly name: string;
  readonly hostNames: readonly string[];
  readonly pod: 'missing' | 'not ready' | 'ready';
  /** Never for a Vino that runs the agent, which follows its record. */
  readonly start: Start | undefined;
}

export interface Survey {
  /** By name. */
  readonly sites: readonly Site[];
  /** The nodes that it selects but may not use, and why. */
  readonly contested: ReadonlyMap<Site, Outcome>;
  /** All of the Vino's hosts, by their node's name. */
  readonly hostsByNode: ReadonlyMap<string, readonly BareMetalHost[]>;
}

/**
 * A selected node becomes a site when a pod is scheduled there. It stays one while it has hosts or addresses, so
 * that a missing pod takes nothing away.
 */
export function survey(inputs: Inputs, selector: Labels | undefined): Survey {
  const { vino, nodes, pools } = inputs;
  const hosts = hostsByNode(inputs);
  const starts = runsAgent(inputs) ? undefined : startsOf(inputs);
  const podsByNode = groupBy(
    inputs.pods.filter((pod) => !isTerminating(pod)),
    ({ spec }) => spec?.nodeName,
  );
  const withAddresses = new Set(
    pools.flatMap(({ spec }) => spec.allocatedIPs.map(({ allocatedTo }) => hostOfKey(allocatedTo))),
  );
  const vms = vmNamesOf(vino);
  const sites: Site[] = [];
  const contested = new Map<Site, Outcome>();

  for (const node of nodes) {
    if (!selector || !hasLabels(node, selector)) continue;
    const { name } = node.metadata;
    const hostNames = vms.map((vm) => hostNameOf(vino, name, vm));
    const pods = podsByNode.get(name);
    const pod = pods?.some(({ status }) => isTrue(status?.conditions, 'Ready'))
      ? 'ready'
      : pods
        ? 'not ready'
        : 'missing';
    const isHeld = annotationOf(node, HOLDER_ANNOTATION) === keyOf(vino);
    const site: Site = { node, name, hostNames, pod, start: starts?.get(name) };
    const conflict = nodeConflict(node, inputs);
    if (conflict) contested.set(site, conflict);
    else if (pods || isHeld || hosts.has(name) || hostNames.some((host) => withAddresses.has(host)))
      sites.push(site);
  }
  return { sites, contested, hostsByNode: hosts };
}

/** The names of the nodes and of their hosts. */
export const namesIn = (sites: Iterable<Pick<Site, 'name' | 'hostNames'>>): Set<string> =>
  new Set([...sites].flatMap(({ name, hostNames }) => [name, ...hostNames]));
