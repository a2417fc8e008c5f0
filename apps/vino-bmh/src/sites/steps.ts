// The steps for one node. They need no other node's, so each advances on its own.
import { isTerminating, type KubeObject, nameOf, Node, Secret } from '@plinth/api-kubernetes';
import { BareMetalHost, METAL3_DETACHED } from '@plinth/api-machines';
import { HOLDER_ANNOTATION, VALUES_ANNOTATION, type Vino } from '@plinth/api-vino';
import { done, listSome, type Outcome, ready } from '@plinth/conditions';
import { remove, type Step, update } from '@plinth/runtime';
import type { Inputs } from '../gather';
import type { Addressing, Host } from '../ledger/addressing';
import { publishedOn } from '../ledger/published';
import { credentialsNameOf, isLabelledFor, isUnlabelled, keyOf, networkDataNameOf, ownerIn } from '../names';
import { needsPerson, refuse, waitingFor } from '../refusal';
import { redfishRoot, renderHost } from '../render/host';
import { renderNodeValues } from '../render/node-values';
import { applyCredentials, applyNetworkData } from '../render/secrets';
import { STEP } from '../workload';
import { restartNeeded, undefinedVms } from './pods';
import type { Site } from './survey';

/** Names can coincide: Vino `a` on node `b-c`, and Vino `a-b` on node `c`. What has no labels is adopted. */
export function checkNotAnothers(object: KubeObject | undefined, vino: Vino): void {
  if (object && !isUnlabelled(object) && !isLabelledFor(vino, object))
    refuse(
      `conflict with Vino ${ownerIn(object.metadata.labels) ?? ''}, which has ${nameOf(object)}. Rename this Vino or a set`,
    );
}

/** What must hold before a node is given addresses. */
export function checkSite({ node, hostNames }: Site, { vino, hosts, secrets }: Inputs): void {
  redfishRoot(node);
  for (const name of hostNames)
    for (const object of [
      hosts.get(name),
      secrets.get(credentialsNameOf(name)),
      secrets.get(networkDataNameOf(name)),
    ])
      checkNotAnothers(object, vino);
}

/** The id of the step that a node has while its pod needs a restart. */
export const restartStepOf = (node: string): string => `restart/${node}`;

export function siteSteps(
  addressing: Addressing,
  networkData: ReadonlyMap<string, Buffer>,
  nodeCount: number,
  inputs: Inputs,
): Step[] {
  const { site, hosts, isStored } = addressing;
  const id = `node/${site.name}`;
  if (!isStored) return [{ id, outcome: waitingFor(`recording the addresses of node ${site.name}`) }];

  // The builder needs the annotation in order to turn ready, and a new host needs its VM.
  const due = hosts.filter(({ name }) => site.pod === 'ready' || inputs.hosts.has(name));
  const podOutcome = site.pod === 'ready' ? done : waitingFor(`the pod on node ${site.name} is ${site.pod}`);
  const restart = site.start && restartNeeded(site.start, hosts);
  return [
    {
      id,
      needs: site.start ? [site.start.step.id] : [],
      ...annotate(addressing, nodeCount, inputs),
      outcome: done,
    },
    { id: `pod/${site.name}`, outcome: podOutcome },
    ...(restart ? [{ id: restartStepOf(site.name), needs: [id, STEP.credentials], outcome: restart }] : []),
    ...due.map((host) => ({
      id: `host/${host.name}`,
      needs: [id, STEP.credentials],
      ...converge(host, addressing, networkData.get(host.name), inputs),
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
  data: Buffer | undefined,
  inputs: Inputs,
): Pick<Step, 'writes' | 'outcome'> {
  const { vino, hosts, secrets, hasMetal3 } = inputs;
  const live = hosts.get(host.name);
  if (!hasMetal3) return { outcome: waitingFor('the BareMetalHost CRD is not installed. Install metal3') };
  if (live && isTerminating(live))
    return { outcome: waitingFor(`BareMetalHost ${host.name} is being deleted, and will be made again`) };

  const next = renderHost(host, addressing, data !== undefined, inputs);
  const credentials = credentialsNameOf(host.name);
  const dataName = networkDataNameOf(host.name);
  const unusedData = next.spec.networkData?.name === dataName || data ? undefined : secrets.get(dataName);
  return {
    writes: [
      ...(next.spec.bmc?.credentialsName === credentials ? [applyCredentials(credentials, inputs)] : []),
      ...(data ? [applyNetworkData(dataName, data, inputs)] : []),
      update(BareMetalHost, next, live),
      ...(unusedData && isLabelledFor(vino, unusedData) ? [remove(Secret, unusedData)] : []),
    ],
    outcome: drift(host, next.spec, redfishRoot(addressing.site.node) + host.vm.name),
  };
}

function drift(
  { name, bootMac }: Host,
  { bmc, bootMACAddress }: NonNullable<BareMetalHost['spec']>,
  address: string,
): Outcome {
  if (bmc?.address !== address)
    return needsPerson(
      `BareMetalHost ${name} has the BMC address ${bmc?.address ?? ''}, but its node is now at ${address}. ` +
        `metal3 allows that change only while the host has the annotation ${METAL3_DETACHED}`,
    );
  return bootMac && bootMACAddress && bootMACAddress.toLowerCase() !== bootMac.toLowerCase()
    ? ready(
        'Ready',
        `BareMetalHost ${name} keeps the boot MAC ${bootMACAddress}, though its boot interface has ${bootMac}`,
      )
    : done;
}
