import { Pod } from '@plinth/api-kubernetes';
import { listSome, type Outcome, stalled } from '@plinth/conditions';
import type { Host } from '../ledger/addressing';
import type { Start } from './pods';

/** The VMs that the pod has not defined, or has defined with other MACs. */
export function undefinedVms({ published }: Start, hosts: readonly Host[]): string[] {
  if (!published) return [];
  const defined = new Map(published.values.domains.map(({ name, interfaces }) => [name, interfaces]));
  return hosts
    .filter(({ vm, ports }) => {
      const macs = defined.get(vm.name)?.map(({ macAddress }) => macAddress.toLowerCase());
      return !macs || ports.some(({ mac }) => !macs.includes(mac.toLowerCase()));
    })
    .map(({ vm }) => vm.name);
}

/** Why the pod has to be restarted, if so. */
export function restartNeeded(start: Start, hosts: readonly Host[]): Outcome | undefined {
  const { metadata, spec } = start.pod;
  const vms = undefinedVms(start, hosts);
  const lacks = [
    ...(vms.length > 0 ? [`the VM ${listSome(vms)}`] : []),
    ...(start.hasCurrentCredentials ? [] : ['the new BMC credentials']),
  ];
  if (lacks.length === 0) return undefined;
  const { namespace = '', name } = metadata;
  const cause = `the pod on node ${spec?.nodeName ?? ''} has not taken up ${lacks.join(' and ')}, and a restart stops libvirt there`;
  return stalled('PodRestartNeeded', cause, {
    remedy: `delete Pod ${namespace}/${name} when that suits`,
    awaited: { kind: Pod.kind, namespace, name },
  });
}
