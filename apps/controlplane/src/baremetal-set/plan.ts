import { BaremetalSet, type HostStatus, notInstalled } from '@plinth/api-director';
import { isTerminating, nameOf, own } from '@plinth/api-kubernetes';
import { BareMetalHost, provisioningStateOf } from '@plinth/api-machines';
import { done, type Outcome, stalled, waiting } from '@plinth/conditions';
import type { Step } from '@plinth/runtime';
import { type Checked, problemsIn } from '../common/checked';
import { reporting } from '../common/status';
import { accessOf } from '../guest/access';
import { dnsOf } from '../guest/dns';
import { baremetalNetworkData, uplinkOf } from '../guest/network-data';
import { baremetalUserData } from '../guest/user-data';
import { addressBook, reservedHostnames, waitingForAddresses } from '../hosts/addresses';
import { hostMap, isMarked } from '../hosts/entries';
import { admit, progressOf, type SetPlan } from '../hosts/set';
import { claim, provision, release, removeLeftovers } from './claim';
import { type Inputs, isClaimedBy } from './gather';
import { rosterOf, type Seat } from './roster';

const isInError = (host: BareMetalHost) => host.status?.operationalStatus === 'error';

const isUp = (host: BareMetalHost) =>
  provisioningStateOf(host) === 'provisioned' &&
  host.spec?.image !== undefined &&
  !isTerminating(host) &&
  !isInError(host);

const claimedMachines = ({ set, machines }: Inputs) => machines.filter((host) => isClaimedBy(host, set));

export function plan(inputs: Inputs): SetPlan {
  const { set, planes } = inputs;
  const { roleName, count = 0, ctlplaneInterface } = set.spec;
  const [stored, claimed] = [set.status?.baremetalHosts, claimedMachines(inputs)];
  const readyCount = claimed.filter(isUp).length;
  const admission = admit(inputs, {
    kind: BaremetalSet,
    count,
    stored,
    hasMachines: claimed.length > 0,
    readyCount,
  });
  if ('refusal' in admission) return admission.refusal;
  const { networks, request } = admission;

  const reserved = reservedHostnames(networks, roleName);
  const { seats, problems } = rosterOf(inputs, reserved);
  const addressesOf = addressBook(networks, roleName, stored);
  const addresses = new Map(seats.map(({ hostname }) => [hostname, addressesOf(hostname)]));
  const dns = dnsOf({ ...set.spec, dnsServers: set.spec.bootstrapDns }, planes, networks);
  const access = accessOf(inputs, 'SecretMissing');
  const uplink = uplinkOf(networks, ctlplaneInterface, dns);
  const image = imageOf(inputs);
  const addressOf = (hostname: string) => own(addresses.get(hostname)?.shown, uplink.value?.subnet ?? '');

  const canServe = (hostname: string) =>
    addresses.get(hostname)?.isUsable && problemsIn(access, uplink, image).length === 0;
  const stepsOf = ({ hostname, stage, machine }: Seat): Step[] => {
    if (stage === 'releasing') return [release(inputs, machine)];
    if (stage === 'claiming' && canServe(hostname)) return [claim(set, machine, hostname)];
    if (stage !== 'held' || !canServe(hostname) || !access.value || !uplink.value || !image.value) return [];
    const userData = baremetalUserData(access.value, `${hostname}.${dns.domain}`);
    const networkData = baremetalNetworkData(uplink.value, addressOf(hostname) ?? '');
    return [provision(inputs, machine, { hostname, imageUrl: image.value, userData, networkData })];
  };

  return {
    steps: [
      request,
      ...reporting([
        ...problemsIn(access, uplink, image),
        ...(inputs.hasMetal3 || count === 0 ? [] : [notInstalled(BareMetalHost, 'metal3')]),
        ...problems,
        ...seats.flatMap(({ stage, machine }) =>
          stage === 'held' && isInError(machine) ? hostError(machine) : [],
        ),
        ...waitingForAddresses(addresses),
      ]),
      ...seats.flatMap(stepsOf),
      removeLeftovers(inputs),
    ],
    irreversible:
      seats.some(
        ({ hostname, stage }) =>
          stage === 'chosen' || stage === 'releasing' || (stage === 'claiming' && canServe(hostname)),
      ) || (stored ? Object.keys(stored) : reserved).some((hostname) => !addresses.has(hostname)),
    hosts: hostMap(
      seats.map((seat) => ({
        ...entryOf(seat, own(stored, seat.hostname)),
        ipaddresses: addresses.get(seat.hostname)?.shown,
        ctlplaneIP: addressOf(seat.hostname),
      })),
    ),
    readyCount,
    progress: progressOf({
      machine: 'BaremetalHost',
      count,
      hosts: seats.length,
      pending: seats.flatMap(howItStands),
    }),
  };
}

/** Plinth serves no image: the URL goes to the hosts as it is. */
function imageOf({ set, provisionServer }: Inputs): Checked<string> {
  const { baseImageUrl, provisionServerName = '' } = set.spec;
  const value = provisionServer?.status?.localImageUrl || baseImageUrl;
  const message = `OpenStackProvisionServer ${provisionServerName} ${provisionServer ? 'has no status.localImageUrl yet' : 'does not exist'}; set baseImageUrl to an image that the hosts can reach`;
  return value ? { value } : { problem: waiting('OpenStackProvisionServerNotFound', message) };
}

const hostError = (host: BareMetalHost): Outcome =>
  stalled(
    'BaremetalSetProvisioningErrors',
    `${nameOf(host)} reports "${host.status?.errorMessage ?? ''}"; repair it, or mark it and lower count`,
  );

function howItStands({ hostname, stage, machine }: Seat): string[] {
  if (!machine) return [`${hostname} has no machine`];
  if (stage === 'held' && isUp(machine)) return [];
  const state =
    stage === 'held'
      ? provisioningStateOf(machine) || 'unknown to metal3'
      : `being ${stage === 'chosen' || stage === 'claiming' ? 'claimed' : 'released'}`;
  return [`${nameOf(machine)} (${hostname}) is ${isTerminating(machine) ? 'being deleted' : state}`];
}

function entryOf({ hostname, stage, machine }: Seat, before: HostStatus | undefined): HostStatus {
  if (!machine) return stage === 'lost' ? { ...before, hostname } : { hostname };
  const hostRef = machine.metadata.name;
  if (stage === 'chosen' || stage === 'claiming') return { hostname, hostRef };
  return {
    hostname,
    hostRef,
    provisioningState: provisioningStateOf(machine) || 'unknown',
    annotatedForDeletion: isMarked(machine),
    userDataSecretName: machine.spec?.userData?.name,
    networkDataSecretName: machine.spec?.networkData?.name,
  };
}

export function planTeardown(inputs: Inputs): SetPlan {
  const claimed = claimedMachines(inputs);
  return {
    steps: [...claimed.map((host) => release(inputs, host)), removeLeftovers(inputs, claimed)],
    // A claim that the cache has not seen would outlive the set.
    irreversible: true,
    hosts: inputs.set.status?.baremetalHosts,
    readyCount: 0,
    progress: done,
  };
}
