import { isTerminating, jsonEqual, Secret } from '@plinth/api-kubernetes';
import { BareMetalHost, METAL3_DETACHED } from '@plinth/api-machines';
import { VM_ANNOTATION } from '@plinth/api-vino';
import {
  awaiting,
  causesOf,
  done,
  type Outcome,
  ready,
  stalled,
  summarize,
  waiting,
  withCauses,
} from '@plinth/conditions';
import { remove, type Step, update } from '@plinth/runtime';
import type { AgentState } from '../agent/steps';
import { isInUse } from '../in-use';
import type { Inputs } from '../inputs';
import type { Addressing, Host } from '../ledger/addressing';
import { credentialsNameOf, isLabelledFor, networkDataNameOf } from '../names';
import { bmcAddressOf, preferredSchemeOf, schemeOf } from '../render/bmc-address';
import { renderHost } from '../render/host';
import { applyCredentials, applyNetworkData } from '../render/secrets';
import { type Credentials, credentialsIn } from '../spec/credentials';

export interface HostContext {
  readonly addressing: Addressing;
  readonly networkData: Buffer | undefined;
  readonly credentials: Credentials;
  readonly agent: AgentState | undefined;
}

type Rendered = ReturnType<typeof renderHost>;

/** The forms of `rootDeviceHints.deviceName` that metal3's webhook accepts. */
const ROOT_DEVICE = /^\/dev\/(disk\/by-path\/)?[^/]*$/;

/** What metal3's webhook would refuse. It is found here, so that the host's Secrets are not written in vain. */
function refusal(
  { vm: { set } }: Host,
  { spec }: Rendered,
  live: BareMetalHost | undefined,
): Outcome | undefined {
  const invalid = (fault: string) =>
    stalled('InvalidSpec', `set "${set.name}": ${fault}`, { field: 'spec.nodes' });
  const device = spec.rootDeviceHints?.deviceName;
  if (!live && !spec.bootMACAddress)
    return invalid('it has no networkInterfaces, and metal3 refuses a Redfish host without a boot MAC');
  return device && device !== live?.spec?.rootDeviceHints?.deviceName && !ROOT_DEVICE.test(device)
    ? invalid(`metal3 takes a rootDeviceName directly in /dev/ or /dev/disk/by-path/, and not "${device}"`)
    : undefined;
}

export function convergeHost(
  host: Host,
  context: HostContext,
  inputs: Inputs,
): Pick<Step, 'writes' | 'outcome'> {
  const { addressing, networkData: data, credentials, agent } = context;
  const { vino, hosts, secrets, hasMetal3 } = inputs;
  const live = hosts.get(host.name);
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

  const next = renderHost(host, { addressing, hasNetworkData: data !== undefined, agent }, inputs);
  const refused = refusal(host, next, live);
  if (refused) return { outcome: refused };
  const credentialsName = credentialsNameOf(host.name);
  const secret = secrets.get(credentialsName);
  // metal3 would use new credentials at once, so the agent has to accept them first.
  const written = secret && agent?.acceptsCredentials === false ? credentialsIn(secret) : credentials;
  const dataName = networkDataNameOf(host.name);
  const unusedData = next.spec.networkData?.name === dataName || data ? undefined : secrets.get(dataName);
  const outcomes = [
    addressOutcome(host, next, context, inputs),
    identityOutcome(host, next, context),
    healthOutcome(live),
    bootMacOutcome(host, next),
    jsonEqual(written, credentials)
      ? done
      : waiting('ChangingCredentials', 'the hosts get the new credentials once their agent accepts them'),
  ];
  return {
    writes: [
      ...(next.spec.bmc?.credentialsName === credentialsName
        ? [applyCredentials(credentialsName, written, inputs)]
        : []),
      ...(data ? [applyNetworkData(dataName, data, live !== undefined && isInUse(live), inputs)] : []),
      update(BareMetalHost, next, live),
      ...(unusedData && isLabelledFor(vino, unusedData) ? [remove(Secret, unusedData)] : []),
    ],
    outcome: summarize(outcomes, withCauses(done, outcomes.flatMap(causesOf))),
  };
}

function addressOutcome(
  { name, vm }: Host,
  { metadata, spec }: Rendered,
  { addressing, agent }: HostContext,
  { vino, hosts }: Inputs,
): Outcome {
  const hasAgent = agent !== undefined;
  const scheme = schemeOf(vino, hasAgent, hosts.get(name));
  const address = bmcAddressOf(scheme, addressing.nodeAddress, vm.name);
  if (spec.bmc?.address !== address)
    return stalled(
      'BMCAddressChanged',
      `BareMetalHost ${name} has the BMC address ${spec.bmc?.address ?? ''}, but its node is now at ${address}`,
      {
        remedy: `give it the annotation ${METAL3_DETACHED} until that has changed; metal3 detaches a host only once it is available or provisioned`,
        awaited: awaiting({ kind: BareMetalHost.kind, metadata }),
      },
    );
  const preferred = preferredSchemeOf(vino, hasAgent);
  return scheme === preferred
    ? done
    : ready(
        'Ready',
        `hosts on node ${addressing.site.name} keep their ${scheme} addresses, and get ${preferred} when they are detached`,
      );
}

function identityOutcome(
  { name, vm }: Host,
  { metadata }: Rendered,
  { addressing, agent }: HostContext,
): Outcome {
  const uuid = agent?.vms.get(vm.name)?.uuid;
  if (!uuid || uuid === metadata.annotations?.[VM_ANNOTATION]) return done;
  return stalled(
    'VMReplaced',
    `node ${addressing.site.name} lost the VM of BareMetalHost ${name}, which is in use, and its new VM has blank disks`,
    {
      remedy: `release the host and provision it again, or put its disks back and remove its annotation ${VM_ANNOTATION}`,
      awaited: awaiting({ kind: BareMetalHost.kind, metadata }),
    },
  );
}

function healthOutcome(live: BareMetalHost | undefined): Outcome {
  if (live?.status?.operationalStatus !== 'error') return done;
  const { errorType = 'an error', errorMessage = '' } = live.status;
  return waiting(
    'HostError',
    `metal3 reports ${errorType} for BareMetalHost ${live.metadata.name}: ${errorMessage}`,
    {
      awaited: awaiting(live),
    },
  );
}

function bootMacOutcome({ name, bootMac }: Host, { spec: { bootMACAddress } }: Rendered): Outcome {
  return bootMac && bootMACAddress && bootMACAddress.toLowerCase() !== bootMac.toLowerCase()
    ? ready(
        'Ready',
        `BareMetalHost ${name} keeps the boot MAC ${bootMACAddress}, though its boot interface has ${bootMac}`,
      )
    : done;
}
