import { BaremetalSet, GROUP, inTheWay, LABELS, ownerLabels, ownerSelector } from '@plinth/api-director';
import {
  hasLabels,
  isTerminating,
  labelOf,
  type Labels,
  mergeMetadata,
  nameOf,
  Secret,
  secretData,
} from '@plinth/api-kubernetes';
import {
  BareMetalHost,
  type BareMetalHostSpec,
  type HostImage,
  provisioningStateOf,
} from '@plinth/api-machines';
import { done } from '@plinth/conditions';
import { apply, remove, type Step, update, type Write } from '@plinth/runtime';
import { CONTROLLERS, DELETE_MARK, MUST_GATHER } from '../common/names';
import { cloudInitOf } from '../hosts/inherited';
import { type MachineRecord, READDRESSED, RECORD_ANNOTATIONS, recordAnnotations } from '../hosts/record';
import {
  CLOUD_INIT_PARTS,
  type CloudInitPart,
  type Inputs,
  isClaimedBy,
  secretName,
  secretSuffix,
} from './gather';

// Every write to a host replaces the version that was read. That alone keeps two sets from claiming one machine.

/** On the hosts that vino-bmh makes. Their network data is a placeholder until they are claimed. */
const VINO_LABEL = 'vino.airshipit.org/cr-name';

/** The states in which the disk has no image. In any other, or an unknown one, a new image would wipe the host. */
const NOT_WRITTEN_YET = ['available', 'ready', 'preparing', 'deprovisioning'];

export const isInError = (host: BareMetalHost): boolean => host.status?.operationalStatus === 'error';

export const hasFailedDeploy = (host: BareMetalHost): boolean =>
  provisioningStateOf(host) === 'provisioning' && isInError(host);

/** metal3 finishes a deploy with the image that it began with, and then reports the spec's. Only a failed one starts again. */
export const takesNewImage = (host: BareMetalHost): boolean =>
  NOT_WRITTEN_YET.includes(provisioningStateOf(host)) || hasFailedDeploy(host);

const hostLabels = (set: BaremetalSet, hostname: string): Labels => ({
  ...ownerLabels(set, CONTROLLERS.baremetalSet),
  [LABELS.hostname]: hostname,
});

const without = (record: Labels | undefined, keys: readonly string[]) =>
  record && Object.fromEntries(Object.entries(record).filter(([key]) => !keys.includes(key)));

function changed(
  set: BaremetalSet,
  host: BareMetalHost,
  hostname: string,
  spec: Partial<BareMetalHostSpec>,
  record?: MachineRecord,
): Write {
  const live = { ...host.metadata, annotations: without(host.metadata.annotations, [READDRESSED]) };
  const ours = {
    name: live.name,
    labels: hostLabels(set, hostname),
    annotations: record && recordAnnotations(record),
  };
  return update(
    BareMetalHost,
    { metadata: mergeMetadata(live, ours), spec: { online: false, ...host.spec, ...spec } },
    host,
  );
}

/** Whether metal3 may have given the machine its cloud-init data. */
export const mayHaveBooted = (host: BareMetalHost): boolean =>
  host.spec?.image !== undefined && !NOT_WRITTEN_YET.includes(provisioningStateOf(host));

const hostStep = (host: BareMetalHost, writes: readonly Write[]): Step => ({
  id: nameOf(host),
  writes,
  outcome: done,
  failureReason: 'BaremetalHostError',
});

/**
 * Only takes the host, and leaves it off. Its Secrets come after: their names lack the set's namespace, so a rival of
 * the same name that wrote them first could overwrite the winner's.
 */
export function claim(set: BaremetalSet, host: BareMetalHost, hostname: string): Step {
  const { name, namespace } = set.metadata;
  const consumerRef = { kind: BaremetalSet.kind, name, namespace };
  return {
    ...hostStep(host, [changed(set, host, hostname, { consumerRef, image: undefined })]),
    needs: ['request'],
    notice: { reason: 'BaremetalHostClaimed', message: `Claimed ${nameOf(host)} as ${hostname}` },
  };
}

const isGenerated = (secret: Secret) => labelOf(secret, LABELS.controller) === CONTROLLERS.baremetalSet;

/** Whether the host's reference is to a Secret that somebody made for it by hand, and not to any set's. */
function isUsersOwn(
  { set, secrets, hostNamespace }: Inputs,
  host: BareMetalHost,
  part: CloudInitPart,
): boolean {
  const { name, namespace = hostNamespace } = host.spec?.[part] ?? {};
  if (!name) return false;
  const secret = namespace === hostNamespace ? secrets.get(name) : undefined;
  if (secret ? isGenerated(secret) : name.endsWith(secretSuffix(part, host))) return false;
  return (
    name === secretName(set, part, host) || part === 'userData' || labelOf(host, VINO_LABEL) === undefined
  );
}

export interface Provisioning extends Record<CloudInitPart, string> {
  readonly hostname: string;
  readonly image: HostImage | undefined;
  readonly record: MachineRecord;
}

/** Gives a claimed host its cloud-init data and its image, and switches it on once. */
export function provision(inputs: Inputs, host: BareMetalHost, wanted: Provisioning): Step {
  if (isTerminating(host)) return hostStep(host, []);
  const { set, secrets, hostNamespace: namespace } = inputs;
  const { name, namespace: setNamespace = '', uid = '' } = set.metadata;
  const labels = {
    ...ownerLabels(set, CONTROLLERS.baremetalSet),
    [`openstackbaremetalset.${GROUP}/name`]: name,
    [`openstackbaremetalset.${GROUP}/namespace`]: setNamespace,
    [`openstackbaremetalset.${GROUP}/uid`]: uid,
  };
  const writes: Write[] = [];
  const spec: Partial<BareMetalHostSpec> = {};
  for (const part of CLOUD_INIT_PARTS.filter((candidate) => !isUsersOwn(inputs, host, candidate))) {
    const ref = { namespace, name: secretName(set, part, host) };
    const live = secrets.get(ref.name);
    if (live && !isGenerated(live))
      return {
        id: nameOf(host),
        outcome: inTheWay('CloudInitSecretError', live, `name it in the ${part} of ${nameOf(host)}`),
      };
    const { data, annotations } = cloudInitOf(secretData({ [part]: wanted[part] }), live, [wanted.record]);
    const metadata = {
      ...ref,
      annotations,
      labels: { ...labels, ...(part === 'networkData' && MUST_GATHER) },
    };
    writes.push(apply(Secret, { metadata, data }, live));
    spec[part] = ref;
  }

  if (wanted.image && takesNewImage(host)) {
    const { image } = host.spec ?? {};
    spec.image = {
      ...(image?.url === wanted.image.url && image),
      checksum: undefined,
      checksumType: undefined,
      ...wanted.image,
    };
    // It is switched on only once. After that, its power is left to others, such as a fencing agent.
    if (!image) spec.online = true;
  }
  return hostStep(host, [...writes, changed(set, host, wanted.hostname, spec, wanted.record)]);
}

/** For a machine that cannot be provisioned now. */
export const keepRecord = (
  set: BaremetalSet,
  host: BareMetalHost,
  hostname: string,
  record: MachineRecord,
): Step => hostStep(host, isTerminating(host) ? [] : [changed(set, host, hostname, {}, record)]);

/** Removing the image makes metal3 wipe the machine and offer it again. */
export function unclaim(inputs: Inputs, host: BareMetalHost): Step {
  const { set } = inputs;
  const { labels, annotations } = host.metadata;
  const metadata = {
    ...host.metadata,
    labels: without(labels, Object.keys(hostLabels(set, ''))),
    annotations: without(annotations, [DELETE_MARK, ...RECORD_ANNOTATIONS]),
  };
  const spec: BareMetalHostSpec = { ...host.spec, online: false, consumerRef: undefined, image: undefined };
  for (const part of CLOUD_INIT_PARTS)
    if (spec[part]?.name === secretName(set, part, host) && !isUsersOwn(inputs, host, part))
      spec[part] = undefined;
  return {
    ...hostStep(host, [update(BareMetalHost, { metadata, spec }, host)]),
    notice: { reason: 'BaremetalHostReleased', message: `Released ${nameOf(host)}` },
  };
}

/** The set's Secrets for machines that it no longer has. They are in another namespace, so nothing else collects them. */
export function removeLeftovers(
  { set, secrets, machines }: Inputs,
  unclaimed: readonly BareMetalHost[] = [],
): Step {
  const kept = machines.filter((host) => isClaimedBy(host, set) && !unclaimed.includes(host));
  const wanted = new Set(kept.flatMap((host) => CLOUD_INIT_PARTS.map((part) => secretName(set, part, host))));
  const leftovers = [...secrets].filter(
    ([name, secret]) => !wanted.has(name) && hasLabels(secret, ownerSelector(set, CONTROLLERS.baremetalSet)),
  );
  return {
    id: 'leftovers',
    needs: unclaimed.map(nameOf),
    // Exact, because a set of the same name in another namespace may have claimed the machine and written this Secret.
    writes: leftovers.map(([, secret]) => remove(Secret, secret, { exact: true })),
    outcome: done,
    failureReason: 'CloudInitSecretError',
  };
}
