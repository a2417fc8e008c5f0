import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { jsonEqual } from '@plinth/api-kubernetes';
import { Hypervisor, type VmStatus } from '@plinth/api-vino';
import type { Cause } from '@plinth/conditions';
import { type Lab, simulate } from '@plinth/lab';
import type { ApiClient } from '@plinth/runtime';

/** Applies what vino-bmh's base has for the agent, without the controller. */
export const installVinoAgent = (lab: Lab): Promise<string> =>
  lab.kubectl(['apply', '-f', 'deploy/vino-bmh/runtime-namespace.yaml', '-f', 'deploy/vino-bmh/agent.yaml']);

/**
 * Stands in for vino-agent on nodes that do not exist. It runs nothing, and remembers each node's VMs as the real one
 * does on disk: a VM goes only when its UUID is among the record's removals.
 */
export class SimulatedAgents {
  private readonly disks = new Map<string, Map<string, VmStatus>>();
  private readonly behaviours = new Map<string, 'stopped' | Cause>();
  private readonly namespaces = new Map<string, string | undefined>();
  private publicKey: string | undefined;
  private wake: (ref: Hypervisor['metadata']) => void = () => undefined;

  constructor(private readonly isSimulated: (node: string) => boolean) {}

  /** It stops with the lab. */
  async start(lab: Lab): Promise<void> {
    this.wake = await simulate(lab, 'vino-agent', Hypervisor, (record, client) => this.act(record, client));
  }

  /** The UUID of each VM on the node, by its name. */
  vmsOn(node: string): Record<string, string> {
    return Object.fromEntries([...(this.disks.get(node) ?? [])].map(([name, { uuid }]) => [name, uuid]));
  }

  /** As when the node is installed again. */
  wipe(node: string): void {
    this.disks.delete(node);
    this.decide(node, undefined);
  }

  /** As when the nodes of `other` join this cluster. */
  takeDisksOf(other: SimulatedAgents): void {
    for (const [node, vms] of other.disks) this.disks.set(node, new Map(vms));
  }

  /** Stops a node's agent, has it report a problem, or with undefined lets it work again. */
  decide(node: string, behaviour: 'stopped' | Cause | undefined): void {
    if (behaviour) this.behaviours.set(node, behaviour);
    else this.behaviours.delete(node);
    this.wake({ namespace: this.namespaces.get(node), name: node });
  }

  private async act(record: Hypervisor, client: ApiClient): Promise<void> {
    const { metadata, spec } = record;
    const node = metadata.name;
    const behaviour = this.behaviours.get(node);
    this.namespaces.set(node, metadata.namespace);
    if (behaviour === 'stopped' || !this.isSimulated(node)) return;

    const vms = this.disks.get(node) ?? new Map<string, VmStatus>();
    this.disks.set(node, vms);
    if (!behaviour) {
      for (const { name, uuid } of vms.values()) if (spec.removals.includes(uuid)) vms.delete(name);
      for (const { name, firmware, cpus, memoryMiB } of spec.vms)
        vms.set(name, {
          name,
          uuid: vms.get(name)?.uuid ?? randomUUID(),
          firmware,
          cpus,
          memoryMiB,
          defined: true,
        });
    }
    const pending = { reason: 'CertificateMissing', cause: `node ${node} waits for its certificate` };
    const cause = behaviour ?? (spec.certificate ? undefined : pending);
    this.publicKey ??= generateKeyPairSync('rsa', { modulusLength: 2048 })
      .publicKey.export({ type: 'spki', format: 'pem' })
      .toString();
    const status = {
      observedGeneration: metadata.generation,
      publicKey: this.publicKey,
      vms: [...vms.values()],
      bridges: spec.bridges.map(({ name }) => name),
      causes: cause && [cause],
    };
    if (!jsonEqual(status, record.status)) await client.replaceStatus(Hypervisor, record, status);
  }
}
