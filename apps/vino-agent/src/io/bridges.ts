import { rm } from 'node:fs/promises';
import { jsonEqual } from '@plinth/api-kubernetes';
import { list } from '@plinth/api-schema';
import type { BridgeSpec, HypervisorSpec, VmSpec } from '@plinth/api-vino';
import { failed, type Outcome } from '@plinth/conditions';
import { messageOf } from '@plinth/runtime';
import { hasVmPorts, leftOf, planBridge, planBridgeRemoval } from '../plan/bridge';
import { dnsmasqArguments, leaseFileOf } from '../plan/dhcp';
import { AGENT_FOLDER, type BridgeState, bridgeStateSchema } from '../plan/state';
import type { DhcpServers } from './dhcp-servers';
import { readJson, writeJson } from './files';
import { readLinks } from './links';
import { run } from './run';

const FILE = `${AGENT_FOLDER}/bridges.json`;

async function runAll(commands: readonly (readonly string[])[]): Promise<void> {
  for (const command of commands) await run('ip', ...command);
}

/** The bridges that the agent has made or changed. */
export class Bridges {
  private constructor(
    private states: readonly BridgeState[],
    private readonly dhcp: DhcpServers,
    private readonly node: string,
  ) {}

  static async load(dhcp: DhcpServers, node: string): Promise<Bridges> {
    return new Bridges((await readJson(FILE, list('', bridgeStateSchema))) ?? [], dhcp, node);
  }

  get names(): string[] {
    return this.states.map(({ spec }) => spec.name).sort();
  }

  isConcernedWith(link: string): boolean {
    return this.states.some(({ spec }) => spec.name === link || spec.uplink === link);
  }

  /**
   * Makes the record's bridges, keeps those that `vms` are on, and removes the rest. Gives the problem of each bridge
   * that has one. A bridge whose change is refused stays as it was.
   */
  async converge(record: HypervisorSpec, vms: readonly VmSpec[]): Promise<Map<string, Outcome>> {
    const wanted = new Map(record.bridges.map((spec) => [spec.name, spec]));
    const ports = [...vms, ...record.vms].flatMap(({ interfaces }) => interfaces);
    const problems = new Map<string, Outcome>();
    for (const name of new Set([...this.names.filter((each) => !wanted.has(each)), ...wanted.keys()])) {
      const before = this.stateOf(name);
      const macs = [...new Set(ports.filter(({ bridge }) => bridge === name).map(({ mac }) => mac))].sort();
      try {
        const isUsed = async () => macs.length > 0 || (vms.length > 0 && hasVmPorts(name, await readLinks()));
        const next =
          wanted.get(name) ?? (before && (await isUsed()) ? leftOf(before.spec, record.bridges) : undefined);
        const problem = next && (await this.ensure(next, macs, record.bootUrl));
        if (problem) problems.set(name, problem);
        if (problem && before) await this.ensure(before.spec, macs, record.bootUrl);
        if (!next && before) await this.remove(before);
      } catch (error) {
        problems.set(name, failed('BridgeError', `bridge ${name} on node ${this.node}: ${messageOf(error)}`));
      }
    }
    return problems;
  }

  private stateOf(name: string): BridgeState | undefined {
    return this.states.find(({ spec }) => spec.name === name);
  }

  private async store(name: string, state: BridgeState | undefined): Promise<void> {
    if (jsonEqual(this.stateOf(name), state)) return;
    const next = [...this.states.filter(({ spec }) => spec.name !== name), ...(state ? [state] : [])];
    await writeJson(FILE, next);
    this.states = next;
  }

  private async ensure(spec: BridgeSpec, macs: readonly string[], bootUrl: string | undefined) {
    const { value, problem } = planBridge(spec, this.stateOf(spec.name), await readLinks(), this.node);
    if (problem) return problem;
    await runAll(value.undo);
    await this.store(spec.name, value.state);
    await runAll(value.make);
    if (spec.dhcp.length > 0) await this.dhcp.ensure(spec.name, dnsmasqArguments(spec, macs, bootUrl));
    else await this.dhcp.stop(spec.name);
    return undefined;
  }

  private async remove(before: BridgeState): Promise<void> {
    const { name } = before.spec;
    await this.dhcp.stop(name);
    await runAll(planBridgeRemoval(before, await readLinks()));
    await rm(leaseFileOf(name), { force: true });
    await this.store(name, undefined);
  }
}
