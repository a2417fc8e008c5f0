// A node that the Vino leaves loses its VMs, then its bridges, and then its record.
import { labelOf } from '@plinth/api-kubernetes';
import { currentStatusOf, Hypervisor, ID_LABEL } from '@plinth/api-vino';
import { awaiting, listSome, waiting } from '@plinth/conditions';
import { remove, type Step, update } from '@plinth/runtime';
import type { Inputs } from '../inputs';
import { hostNameOf, idOf } from '../names';
import { isAgentReady } from './pods';
import { namesBeingRemoved, retire } from './record';

/** The nodes and hosts, by name, whose addresses a bridge or a VM may still have. */
export const namesInRecords = ({ vino, records }: Inputs): string[] =>
  [...records].flatMap(([node, record]) =>
    [...record.spec.vms.map(({ name }) => name), ...namesBeingRemoved(record)].map((vm) =>
      hostNameOf(vino, node, vm),
    ),
  );

function isFinished(record: Hypervisor, inputs: Inputs): boolean {
  const { name } = record.metadata;
  const node = inputs.nodes.find(({ metadata }) => metadata.name === name);
  // No agent will run there, or none ever has.
  if (!node || labelOf(node, ID_LABEL) !== idOf(inputs.vino)) return true;
  if (!record.status && !isAgentReady(name, inputs)) return true;
  const { vms, bridges, removals } = record.spec;
  const status = currentStatusOf(record);
  // A VM that the record never named stays, and keeps its bridge.
  const isClean = status && (!status.bridges?.length || Boolean(status.vms?.length));
  return isClean === true && vms.length + bridges.length + removals.length === 0;
}

/** For the records of the nodes that are not `wanted`. None of these steps is ready. */
export function recordDepartureSteps(wanted: ReadonlySet<string>, inputs: Inputs): Step[] {
  return [...inputs.records].flatMap(([node, record]) => {
    if (wanted.has(node)) return [];
    const { kept, removals } = retire(record, new Set(), inputs);
    const hasHosts = kept.some(({ name }) => inputs.hosts.has(hostNameOf(inputs.vino, node, name)));
    const spec = { ...record.spec, vms: kept, removals, bridges: kept.length > 0 ? record.spec.bridges : [] };
    const problems = (record.status?.causes ?? []).map(({ cause }) => cause);
    const cause = `waiting for the agent on node ${node} to remove its VMs and bridges${problems.length > 0 ? ` (${listSome(problems, 2, '; ')})` : ''}`;
    const remedy = hasHosts
      ? undefined
      : `if it cannot, delete Hypervisor ${record.metadata.namespace ?? ''}/${node} to leave them there`;
    return {
      id: `record/${node}`,
      writes: [
        !hasHosts && isFinished(record, inputs)
          ? remove(Hypervisor, record, { exact: true })
          : update(Hypervisor, { metadata: record.metadata, spec }, record),
      ],
      outcome: waiting('Deleting', cause, { remedy, awaited: awaiting(record) }),
    };
  });
}
