// The steps between a node's addresses and its hosts, for a Vino that runs the agent.
import { jsonEqual, Pod } from '@plinth/api-kubernetes';
import type { BareMetalHost } from '@plinth/api-machines';
import { currentStatusOf, Hypervisor, type HypervisorSpec, type VmStatus } from '@plinth/api-vino';
import {
  awaiting,
  type Cause,
  done,
  listSome,
  type Outcome,
  ready,
  stalled,
  summarize,
  waiting,
} from '@plinth/conditions';
import { type Step, update } from '@plinth/runtime';
import type { Inputs } from '../inputs';
import type { Addressing } from '../ledger/addressing';
import { keyOf, labelsOf } from '../names';
import type { Credentials } from '../spec/credentials';
import type { Design } from './design';
import { isMarkedForAgent } from './mode';
import { isAccepted } from './passwords';
import { isAgentReady } from './pods';
import { namesBeingRemoved, renderRecord } from './record';

/** What the hosts of a node depend on. */
export interface AgentState {
  readonly steps: readonly Step[];
  /** The VMs that are defined and are to stay, by name. */
  readonly vms: ReadonlyMap<string, VmStatus>;
  /** Whether Redfish answers for them, so that a new host can register. */
  readonly isServing: boolean;
  readonly acceptsCredentials: boolean;
}

/** The agent's other causes need a person. */
const PASSING = ['LibvirtUnavailable', 'CertificateMissing', 'BridgeMissing', 'AgentError'];

const outcomeOf = (cause: Cause): Outcome => ({
  ...cause,
  kind: PASSING.includes(cause.reason) ? 'waiting' : 'stalled',
});

function podOutcome({ site: { name } }: Addressing, inputs: Inputs): Outcome {
  const pod = inputs.pods.find(({ spec }) => spec?.nodeName === name);
  if (pod && !isMarkedForAgent(pod)) {
    const { namespace = '', name: podName } = pod.metadata;
    return stalled(
      'PodRestartNeeded',
      `node ${name} still runs the template's pod, and a restart stops libvirt there`,
      {
        remedy: `delete Pod ${namespace}/${podName} when that suits`,
        awaited: { kind: Pod.kind, namespace, name: podName },
      },
    );
  }
  return isAgentReady(name, inputs) ? done : waiting('PodNotReady', `the agent on node ${name} is not ready`);
}

function reportOutcome(node: string, next: HypervisorSpec, live: Hypervisor | undefined): Outcome {
  const status = currentStatusOf(live);
  const awaited = live && awaiting(live);
  const pending = waiting('RollingOut', `waiting for the agent on node ${node} to act on its record`, {
    awaited,
  });
  if (!status || !jsonEqual(next, live?.spec)) return pending;
  if (status.causes?.length) return summarize(status.causes.map(outcomeOf));
  const defined = new Set(status.vms?.filter((vm) => vm.defined).map(({ name }) => name));
  if (next.removals.length > 0 || next.vms.some(({ name }) => !defined.has(name))) return pending;
  if (next.credentials.length === 1) return done;
  const cause = `Redfish on node ${node} also accepts the earlier credentials, until metal3 has taken up the new ones`;
  return waiting('ChangingCredentials', cause, { awaited });
}

/** How the node's VMs differ from their sets, where that is as it should be. */
function remarksOn(
  { site, hosts }: Addressing,
  next: HypervisorSpec,
  { hardware }: Design,
  vms: AgentState['vms'],
): Outcome[] {
  const unnamed = [...vms.keys()].filter((name) => !next.vms.some((vm) => vm.name === name));
  const differing = hosts.filter(({ vm: { name, set } }) => {
    const { cpus, memoryMiB, disks } = next.vms.find((vm) => vm.name === name) ?? {};
    const wanted = hardware.get(set);
    const actual = { cpus, memoryMiB, disks: vms.get(name)?.disks ?? disks };
    const firmware = set.spec.firmware ? vms.get(name)?.firmware : wanted?.firmware;
    return vms.has(name) && !jsonEqual({ ...actual, firmware }, wanted);
  });
  const remark = (names: readonly string[], text: string) =>
    names.length > 0 ? [ready('Ready', `VM ${listSome(names, 3)} on node ${site.name} ${text}`)] : [];
  return [
    ...remark(unnamed, 'belongs to no set, and is left as it is'),
    ...remark(
      differing.map(({ vm }) => vm.name),
      `keeps its earlier hardware, which Hypervisor ${site.name} shows`,
    ),
  ];
}

export function agentStateOf(
  addressing: Addressing,
  context: { design: Design; credentials: Credentials; hosts: readonly BareMetalHost[] },
  needs: readonly string[],
  inputs: Inputs,
): AgentState {
  const { vino, settings, records, othersRecords } = inputs;
  const { name } = addressing.site;
  const live = records.get(name);
  const next = renderRecord(addressing, context, inputs);
  const going = namesBeingRemoved(live);
  const defined = (live?.status?.vms ?? []).filter((vm) => vm.defined && !going.includes(vm.name));
  const vms = new Map(defined.map((vm) => [vm.name, vm]));
  const acceptsCredentials = isAccepted(context.credentials, live, inputs);

  const id = `record/${name}`;
  const others = othersRecords.get(name);
  const metadata = {
    ...live?.metadata,
    namespace: settings.namespace,
    name,
    labels: { ...live?.metadata.labels, ...labelsOf(vino) },
  };
  const record: Step = !inputs.hasHypervisorCrd
    ? {
        id,
        outcome: waiting('APINotInstalled', 'the Hypervisor CRD is not installed', {
          remedy: "apply vino-bmh's CRDs",
        }),
      }
    : others
      ? {
          id,
          outcome: stalled(
            'NodeConflict',
            `Hypervisor ${name} is that of Vino ${others.spec.vino}, not of ${keyOf(vino)}`,
            {
              remedy: 'delete it once that Vino is gone',
              awaited: awaiting(others),
            },
          ),
        }
      : {
          id,
          needs,
          writes: [update(Hypervisor, { metadata, spec: next }, live)],
          outcome: reportOutcome(name, next, live),
        };
  const pod = podOutcome(addressing, inputs);
  const hasCertificate = !live?.status?.causes?.some(({ reason }) => reason === 'CertificateMissing');
  return {
    steps: [
      record,
      { id: `agent/${name}`, outcome: pod },
      ...remarksOn(addressing, next, context.design, vms).map((outcome, index) => ({
        id: `remark/${name}/${index}`,
        outcome,
      })),
    ],
    vms,
    isServing: pod.kind === 'ready' && acceptsCredentials && hasCertificate,
    acceptsCredentials,
  };
}
