// The steps for one node. They need no other node's, so each advances on its own.
import { isTerminating, type KubeObject, nameOf, Node, Secret } from '@plinth/api-kubernetes';
import { BareMetalHost, METAL3_DETACHED } from '@plinth/api-machines';
import { HOLDER_ANNOTATION, VALUES_ANNOTATION, type Vino } from '@plinth/api-vino';
import { awaiting, done, listSome, type Outcome, ready, stalled, waiting } from '@plinth/conditions';
import { remove, type Step, update } from '@plinth/runtime';
import type { Inputs } from '../inputs';
import type { Addressing, Host } from '../ledger/addressing';
import { publishedOn } from '../ledger/published';
import { credentialsNameOf, isLabelledFor, isUnlabelled, keyOf, networkDataNameOf, ownerIn } from '../names';
import { renderHost } from '../render/host';
import { renderNodeValues } from '../render/node-values';
import { applyCredentials, applyNetworkData } from '../render/secrets';
import type { Credentials } from '../spec/credentials';
import { STEP } from '../workload';
import { restartNeeded, undefinedVms } from './restart';
import type { Site } from './survey';

/** Names can coincide: Vino `a` on node `b-c`, and Vino `a-b` on node `c`. What has no labels is adopted. */
export function ownerConflict(object: KubeObject | undefined, vino: Vino): Outcome | undefined {
  if (!object || isUnlabelled(object) || isLabelledFor(vino, object)) return undefined;
  const cause = `conflict with Vino ${ownerIn(object.metadata.labels) ?? ''}, which has ${nameOf(object)}`;
  return stalled('NameConflict', cause, { remedy: 'rename this Vino or a set', awaited: awaiting(object) });
}

/** The first of a node's hosts and their Secrets that belongs to another Vino. */
export const siteConflict = ({ hostNames }: Site, { vino, hosts, secrets }: Inputs): Outcome | undefined =>
  hostNames
    .flatMap((name) => [
      hosts.get(name),
      secrets.get(credentialsNameOf(name)),
      secrets.get(networkDataNameOf(name)),
    ])
    .flatMap((object) => ownerConflict(object, vino) ?? [])[0];

/** What the steps of all of a Vino's nodes have in common. */
interface Shared {
  /** By the host's name. */
  readonly networkData: ReadonlyMap<string, Buffer>;
  readonly credentials: Credentials;
  readonly nodeCount: number;
}

/** The id of the step that a node has while its pod needs a restart. */
export const restartStepOf = (node: string): string => `restart/${node}`;

export function siteSteps(addressing: Addressing, shared: Shared, inputs: Inputs): Step[] {
  const { site, hosts, isStored } = addressing;
  const id = `node/${site.name}`;
  if (!isStored)
    return [{ id, outcome: waiting('RecordingAddresses', `recording the addresses of node ${site.name}`) }];

  // The builder needs the annotation in order to turn ready, and a new host needs its VM.
  const due = hosts.filter(({ name }) => site.pod === 'ready' || inputs.hosts.has(name));
  const podOutcome =
    site.pod === 'ready' ? done : waiting('PodNotReady', `the pod on node ${site.name} is ${site.pod}`);
  const restart = site.start && restartNeeded(site.start, hosts);
  return [
    {
      id,
      needs: site.start ? [site.start.step.id] : [],
      ...annotate(addressing, shared.nodeCount, inputs),
      outcome: done,
    },
    { id: `pod/${site.name}`, outcome: podOutcome },
    ...(restart ? [{ id: restartStepOf(site.name), needs: [id, STEP.credentials], outcome: restart }] : []),
    ...due.map((host) => ({
      id: `host/${host.name}`,
      needs: [id, STEP.credentials],
      ...converge(host, addressing, shared, inputs),
    })),
  ];
}

function annotate(
  addressing: Addressing,
  nodeCount: number,
  { vino }: Inputs,
): Pick<Step, 'writes' | 'notice'> {
  const { node, name, start } = addressing.site;
  const values = renderNodeValues(vino, addressing, nodeCount);
  const annotations = {
    ...node.metadata.annotations,
    [VALUES_ANNOTATION]: values,
    [HOLDER_ANNOTATION]: keyOf(vino),
  };
  const writes = [update(Node, { metadata: { ...node.metadata, annotations } }, node)];

  const added = start
    ? undefinedVms(start, addressing.hosts).filter((vm) => !publishedOn(node).vms.has(vm))
    : [];
  if (added.length === 0) return { writes };
  const message =
    `Node ${name} has no VM for ${listSome(added)} until its pod restarts, since the builder reads its input once. ` +
    'A restart stops libvirt there, so delete the pod when that suits';
  return { writes, notice: { type: 'Warning', reason: 'PodRestartNeeded', message } };
}

function converge(
  host: Host,
  addressing: Addressing,
  shared: Shared,
  inputs: Inputs,
): Pick<Step, 'writes' | 'outcome'> {
  const { vino, hosts, secrets, hasMetal3 } = inputs;
  const live = hosts.get(host.name);
  const data = shared.networkData.get(host.name);
  if (!hasMetal3)
    return {
      outcome: waiting('APINotInstalled', 'the BareMetalHost CRD is not installed', {
        remedy: 'install metal3',
      }),
    };
  if (live && isTerminating(live))
    return {
      outcome: waiting('Deleting', `BareMetalHost ${host.name} is being deleted, and will be made again`, {
        awaited: awaiting(live),
      }),
    };

  const next = renderHost(host, addressing, data !== undefined, inputs);
  const credentials = credentialsNameOf(host.name);
  const dataName = networkDataNameOf(host.name);
  const unusedData = next.spec.networkData?.name === dataName || data ? undefined : secrets.get(dataName);
  return {
    writes: [
      ...(next.spec.bmc?.credentialsName === credentials
        ? [applyCredentials(credentials, shared.credentials, inputs)]
        : []),
      ...(data ? [applyNetworkData(dataName, data, inputs)] : []),
      update(BareMetalHost, next, live),
      ...(unusedData && isLabelledFor(vino, unusedData) ? [remove(Secret, unusedData)] : []),
    ],
    outcome: drift(host, next, addressing.redfishRoot + host.vm.name),
  };
}

function drift(
  { name, bootMac }: Host,
  { metadata, spec: { bmc, bootMACAddress } }: ReturnType<typeof renderHost>,
  address: string,
): Outcome {
  if (bmc?.address !== address)
    return stalled(
      'BMCAddressChanged',
      `BareMetalHost ${name} has the BMC address ${bmc?.address ?? ''}, but its node is now at ${address}`,
      {
        remedy: `metal3 allows that change only while the host has the annotation ${METAL3_DETACHED}`,
        awaited: awaiting({ kind: BareMetalHost.kind, metadata }),
      },
    );
  return bootMac && bootMACAddress && bootMACAddress.toLowerCase() !== bootMac.toLowerCase()
    ? ready(
        'Ready',
        `BareMetalHost ${name} keeps the boot MAC ${bootMACAddress}, though its boot interface has ${bootMac}`,
      )
    : done;
}
