import { Client, clientRole, isOwnedBy, nameProblems } from '@plinth/api-director';
import {
  ConfigMap,
  controllerReference,
  isTerminating,
  mergeMetadata,
  nameOf,
  own,
  PersistentVolumeClaim,
} from '@plinth/api-kubernetes';
import { NetworkAttachmentDefinition } from '@plinth/api-node-network';
import { awaiting, done, type Outcome, ready, stalled, waiting } from '@plinth/conditions';
import { beside, createIfAbsent, type Step, update } from '@plinth/runtime';
import { accountWrites } from '../common/account';
import { labelledChild } from '../common/children';
import { CONTROLLERS } from '../common/names';
import { beingDeleted, type HostPlan, missing, reporting } from '../common/status';
import { missingSshSecret } from '../guest/access';
import { dnsOf } from '../guest/dns';
import { addressBook, requestLabels, waitingForAddresses } from '../hosts/addresses';
import { hostMap } from '../hosts/entries';
import { type Network, resolveNetworks } from '../hosts/networks';
import { definitionName, type Inputs, type Volume } from './gather';
import { hasPlinthSpec, planPod } from './pod';
import { CLIENT_ACCOUNT, IDM_KEYS, renderPodSpec } from './render';
import { SCRIPTS, SCRIPTS_CONFIG_MAP } from './scripts';

export function plan(inputs: Inputs): HostPlan {
  const { client, image, planes, gitSecret, pod } = inputs;
  const { metadata, spec, status } = client;
  const refuse = (problem: Outcome): HostPlan => ({ steps: [], hosts: status?.netStatus, progress: problem });
  const [fault] = nameProblems(client);
  if (fault) return refuse(fault);
  const { value: networks, problem } = resolveNetworks(inputs, spec.networks ?? []);
  if (problem) return refuse(problem);

  const hostname = `${metadata.name}-0`;
  const addresses = addressBook(networks, clientRole(metadata.name), status?.netStatus)(hostname);
  const problems = [
    ...missingParts(inputs, networks),
    ...waitingForAddresses(new Map([[hostname, addresses]])),
  ];
  const preparations: Step[] = [
    {
      id: 'request',
      writes: [
        update(
          Client,
          { ...client, metadata: { ...metadata, labels: requestLabels(client, networks) } },
          client,
        ),
      ],
      outcome: done,
    },
    ...reporting(problems),
    {
      id: 'account',
      writes: accountWrites(client, CLIENT_ACCOUNT, inputs.account),
      outcome: done,
      failureReason: 'ServiceAccountError',
    },
    planScripts(inputs),
    ...inputs.volumes.map((volume) => planVolume(client, volume)),
  ];
  const wanted = {
    spec: renderPodSpec(client, image, dnsOf(spec, planes, networks), gitSecret?.metadata.name),
    attachments: networks.map(({ net, subnet }) => ({
      name: definitionName(net.metadata.name),
      namespace: metadata.namespace,
      ips: [own(addresses.shown, subnet) ?? ''],
    })),
  };

  const note =
    spec.gitSecret && !gitSecret ? `, without git access until Secret ${spec.gitSecret} exists` : '';
  const steps = [
    ...preparations,
    { ...planPod(client, wanted, pod), needs: preparations.map(({ id }) => id) },
  ];
  return {
    steps,
    // A new pod takes the addresses that were read.
    irreversible: !pod && problems.length === 0,
    hosts: hostMap([{ hostname, hostRef: hostname, ipaddresses: addresses.shown }]),
    progress: ready('OpenStackClientPodProvisioned', `${nameOf(client)} provisioned${note}`),
  };
}

function missingParts(
  { client: { spec }, sshSecret, idmSecret, caConfigMap, definitions }: Inputs,
  networks: readonly Network[],
): Outcome[] {
  const problems: Outcome[] = [];
  if (spec.deploymentSSHSecret && !sshSecret) problems.push(missingSshSecret(spec.deploymentSSHSecret));
  if (spec.caConfigMap && !caConfigMap)
    problems.push(missing('CAConfigMapMissing', 'ConfigMap', spec.caConfigMap, 'caConfigMap'));
  if (spec.idmSecret && !idmSecret)
    problems.push(missing('IdmSecretMissing', 'Secret', spec.idmSecret, 'idmSecret'));
  const absentKeys = Object.values(IDM_KEYS).filter((key) => !own(idmSecret?.data, key));
  if (idmSecret && absentKeys.length > 0)
    problems.push(
      stalled('IdmSecretError', `${nameOf(idmSecret)} lacks ${absentKeys.join(', ')}`, {
        remedy: 'add them, or clear idmSecret',
        field: 'spec.idmSecret',
        awaited: awaiting(idmSecret),
      }),
    );
  for (const { net } of networks) {
    const name = definitionName(net.metadata.name);
    if (!definitions.includes(name))
      problems.push(
        waiting('OSNetWaiting', `${nameOf(net)} lacks NetworkAttachmentDefinition ${name}`, {
          remedy: 'see its status, and that it is on a bridge',
          awaited: { kind: NetworkAttachmentDefinition.kind, name },
        }),
      );
  }
  return problems;
}

/** Every client of the namespace owns this ConfigMap. The original's pod keeps the scripts that it would restart with. */
function planScripts({ client, scripts, pod }: Inputs): Step {
  const { apiVersion, kind, name, uid } = controllerReference(client);
  const ours = { ...beside(client, SCRIPTS_CONFIG_MAP), ownerReferences: [{ apiVersion, kind, name, uid }] };
  const isOriginals = pod !== undefined && !hasPlinthSpec(pod);
  const data = isOriginals ? { ...SCRIPTS, ...scripts?.data } : { ...scripts?.data, ...SCRIPTS };
  const next = { metadata: mergeMetadata(scripts?.metadata, ours), data };
  return {
    id: 'scripts',
    writes: [update(ConfigMap, next, scripts)],
    outcome: done,
    failureReason: 'ConfigMapError',
  };
}

/** A PersistentVolumeClaim that someone else made beforehand is used, and is not adopted. */
function planVolume(client: Client, { name, size, live }: Volume): Step {
  const step = { id: `volume ${name}`, outcome: done, failureReason: 'PVCError' };
  const metadata = labelledChild(client, CONTROLLERS.client, name);
  if (live && isTerminating(live)) return { ...step, outcome: beingDeleted('PVCError', live) };
  if (live && !isOwnedBy(live, client, CONTROLLERS.client)) return step;
  if (live)
    return {
      ...step,
      writes: [update(PersistentVolumeClaim, { metadata: mergeMetadata(live.metadata, metadata) }, live)],
    };
  const spec = {
    accessModes: ['ReadWriteOnce'],
    // An empty class would turn the cluster's default off.
    storageClassName: client.spec.storageClass || undefined,
    resources: { requests: { storage: size } },
  };
  return { ...step, writes: [createIfAbsent(PersistentVolumeClaim, { metadata, spec }, live)] };
}
