import { BaremetalSet, type HostStatus, notInstalled } from '@plinth/api-director';
import { isTerminating, nameOf, own } from '@plinth/api-kubernetes';
import { BareMetalHost, provisioningStateOf } from '@plinth/api-machines';
import { awaiting, done, type Outcome, problemsIn, stalled, withCauses } from '@plinth/conditions';
import type { Step } from '@plinth/runtime';
import { reporting } from '../common/status';
import { accessOf } from '../guest/access';
import { dnsOf } from '../guest/dns';
import { baremetalNetworkData, uplinkOf } from '../guest/network-data';
import { baremetalUserData } from '../guest/user-data';
import { addressBook, reservedHostnames, waitingForAddresses } from '../hosts/addresses';
import { hostMap, isMarked } from '../hosts/entries';
import { divergenceOf, recordFields, recordFor, recordOf, subnetsIn } from '../hosts/record';
import { admit, type PendingHost, progressOf, type SetPlan } from '../hosts/set';
import {
  claim,
  hasFailedDeploy,
  isInError,
  keepRecord,
  mayHaveBooted,
  provision,
  removeLeftovers,
  takesNewImage,
  unclaim,
} from './claim';
import { claimedMachines, type Inputs, secretName } from './gather';
import { imageOf } from './image';
import { heldMachines, rosterOf, type Slot } from './roster';
import { uplinkMacOf } from './uplink-mac';

const isUp = (host: BareMetalHost) =>
  provisioningStateOf(host) === 'provisioned' &&
  host.spec?.image !== undefined &&
  !isTerminating(host) &&
  !isInError(host);

/** A machine that has its image does not depend on the server that it came from. */
const needsImage = ({ stage, machine }: Slot) =>
  stage === 'held' ? takesNewImage(machine) : stage !== 'leaving' && stage !== 'unclaiming';

export function plan(inputs: Inputs): SetPlan {
  const { planes } = inputs;
  const set = BaremetalSet.withDefaults(inputs.set);
  const { roleName, count, ctlplaneInterface } = set.spec;
  const stored = set.status?.baremetalHosts;
  const claimed = claimedMachines(inputs);
  const readyCount = claimed.filter(isUp).length;
  const { held } = heldMachines(inputs);
  // A machine that has vanished may still be running.
  const vanished = Object.keys(stored ?? {}).filter(
    (hostname) => !held.has(hostname) && own(stored, hostname)?.image,
  );
  const booted = [...held].filter(([, host]) => mayHaveBooted(host)).map(([hostname]) => hostname);
  const records = new Map(
    [...booted, ...vanished].map((hostname) => [
      hostname,
      recordOf(held.get(hostname), own(stored, hostname)),
    ]),
  );
  const admission = admit(inputs, {
    kind: BaremetalSet,
    count,
    stored,
    hasMachines: claimed.length > 0,
    heldSubnets: subnetsIn(records.values()),
    readyCount,
  });
  if ('refusal' in admission) return admission.refusal;
  const { networks, request } = admission;

  const reserved = reservedHostnames(networks, roleName);
  const { slots, problems } = rosterOf({ ...inputs, set }, reserved);
  const addressesOf = addressBook(networks, roleName, stored);
  const addresses = new Map(slots.map(({ hostname }) => [hostname, addressesOf(hostname)]));
  const dns = dnsOf({ ...set.spec, dnsServers: set.spec.bootstrapDns }, planes, networks);
  const access = accessOf(inputs, 'SecretMissing');
  const uplink = uplinkOf(networks, ctlplaneInterface, dns);
  const image = imageOf(inputs);
  const addressOf = (hostname: string) => own(addresses.get(hostname)?.shown, uplink.value?.subnet ?? '');

  const problemsFor = (...hosts: readonly Slot[]) =>
    hosts.some(needsImage) ? problemsIn(access, uplink, image) : problemsIn(access, uplink);
  const canServe = (slot: Slot) => addresses.get(slot.hostname)?.isUsable && problemsFor(slot).length === 0;
  const stepsOf = (slot: Slot): Step[] => {
    const { hostname, stage, machine } = slot;
    if (stage === 'unclaiming') return [unclaim(inputs, machine)];
    if (stage === 'claiming' && canServe(slot)) return [claim(set, machine, hostname)];
    if (stage !== 'held') return [];
    const record = records.get(hostname);
    if (!canServe(slot) || !access.value || !uplink.value)
      return record ? [keepRecord(set, machine, hostname, record)] : [];
    const networkData = inputs.secrets.get(secretName(set, 'networkData', machine));
    const mac = uplinkMacOf(machine, ctlplaneInterface, networkData);
    return [
      provision(inputs, machine, {
        hostname,
        image: image.value,
        userData: baremetalUserData(access.value, `${hostname}.${dns.domain}`),
        networkData: baremetalNetworkData(uplink.value, addressOf(hostname) ?? '', mac),
        record: record ?? recordFor(addresses.get(hostname)?.shown ?? {}, access.value),
      }),
    ];
  };

  const entries = slots.map((slot) => {
    const shown = addresses.get(slot.hostname)?.shown;
    return {
      ...entryOf(slot, own(stored, slot.hostname)),
      ...recordFields(records.get(slot.hostname), shown),
      ipaddresses: shown,
      ctlplaneIP: addressOf(slot.hostname),
    };
  });
  const divergence = divergenceOf(entries, (hostname) => held.get(hostname), set.spec.networks);
  const pending = slots.flatMap(howItStands);

  return {
    steps: [
      request,
      ...reporting([
        ...problemsFor(...slots),
        ...(inputs.hasMetal3 || count === 0 ? [] : [notInstalled(BareMetalHost, 'metal3')]),
        ...problems,
        ...slots.flatMap(({ stage, machine }) =>
          stage === 'held' && isInError(machine) ? hostError(machine) : [],
        ),
        ...divergence.problems,
        ...waitingForAddresses(addresses),
      ]),
      ...slots.flatMap(stepsOf),
      removeLeftovers(inputs),
    ],
    irreversible:
      slots.some(
        (slot) =>
          ['chosen', 'unclaiming'].includes(slot.stage) || (slot.stage === 'claiming' && canServe(slot)),
      ) || (stored ? Object.keys(stored) : reserved).some((hostname) => !addresses.has(hostname)),
    hosts: hostMap(entries),
    readyCount,
    progress: withCauses(
      progressOf({ machine: 'BaremetalHost', count, hosts: slots.length, pending }),
      divergence.remarks,
    ),
  };
}

const hostError = (host: BareMetalHost): Outcome =>
  stalled('BaremetalSetProvisioningErrors', `${nameOf(host)} reports "${host.status?.errorMessage ?? ''}"`, {
    remedy: hasFailedDeploy(host)
      ? `check that it can fetch ${host.spec?.image?.url ?? 'the image'} and its checksum; otherwise repair it, or mark it and lower count`
      : 'repair it, or mark it and lower count',
    awaited: awaiting(host),
  });

function howItStands({ hostname, stage, machine }: Slot): PendingHost[] {
  if (!machine) return [{ cause: `${hostname} has no machine` }];
  if (stage === 'held' && isUp(machine)) return [];
  const state =
    stage === 'held'
      ? provisioningStateOf(machine) || 'unknown to metal3'
      : `being ${stage === 'chosen' || stage === 'claiming' ? 'claimed' : 'released'}`;
  const cause = `${nameOf(machine)} (${hostname}) is ${isTerminating(machine) ? 'being deleted' : state}`;
  return [{ cause, awaited: awaiting(machine) }];
}

function entryOf({ hostname, stage, machine }: Slot, before: HostStatus | undefined): HostStatus {
  if (!machine) return stage === 'lost' ? { ...before, hostname } : { hostname };
  const hostRef = machine.metadata.name;
  if (stage === 'chosen' || stage === 'claiming') return { hostname, hostRef };
  return {
    hostname,
    hostRef,
    image: machine.status?.provisioning?.image?.url || machine.spec?.image?.url,
    provisioningState: provisioningStateOf(machine) || 'unknown',
    annotatedForDeletion: isMarked(machine),
    userDataSecretName: machine.spec?.userData?.name,
    networkDataSecretName: machine.spec?.networkData?.name,
  };
}

export function planTeardown(inputs: Inputs): SetPlan {
  const claimed = claimedMachines(inputs);
  return {
    steps: [...claimed.map((host) => unclaim(inputs, host)), removeLeftovers(inputs, claimed)],
    // A claim that the cache has not seen would outlive the set.
    irreversible: true,
    hosts: inputs.set.status?.baremetalHosts,
    readyCount: 0,
    progress: done,
  };
}
