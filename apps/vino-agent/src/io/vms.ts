import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { jsonEqual } from '@plinth/api-kubernetes';
import type { HypervisorSpec, VmSpec, VmStatus } from '@plinth/api-vino';
import { failed, type Outcome, type Result, stalled, textOf, waiting } from '@plinth/conditions';
import { messageOf } from '@plinth/runtime';
import type { Logger } from 'pino';
import { capacityProblem } from '../plan/capacity';
import type { Platform } from '../plan/domain';
import { type NodeFacts, platformOf } from '../plan/platform';
import { AGENT_FOLDER, builderDiskOf, platformSchema, VMS_FOLDER, vmStateSchema } from '../plan/state';
import { builderUuidOf, claimOf, type Found, lostDiskProblem, nextStateOf } from '../plan/vm';
import { readJson, writeJson } from './files';
import { type DomainEvent, libvirt } from './libvirt';
import { stateFileOf, Vm } from './vm';

const PLATFORM_FILE = `${AGENT_FOLDER}/platform.json`;

/** The VMs whose state is on the node's disk. Those of another Vino are counted, and never touched or served. */
export class Vms {
  private readonly all = new Map<string, Vm>();
  /** Why a VM's state cannot be read, by its name. */
  private readonly damaged = new Map<string, string>();
  private domains = new Map<string, string>();
  private platform: Result<Platform> = { problem: waiting('Starting', 'the agent is starting') };
  private events = 0;

  constructor(
    private readonly vino: string,
    private readonly node: string,
    private readonly log: Logger,
  ) {}

  get ours(): Vm[] {
    return [...this.all.values()].filter(({ state }) => state.vino === this.vino);
  }

  /** A VM that libvirt has under the UUID of its state. */
  get(name: string): Vm | undefined {
    const vm = this.all.get(name);
    return vm?.state.vino === this.vino && this.isKnown(vm) ? vm : undefined;
  }

  get status(): VmStatus[] {
    return this.ours
      .map((vm) => {
        const { spec, uuid, firmware, definition } = vm.state;
        const defined = this.isKnown(vm) && definition !== undefined;
        const { name, cpus, memoryMiB, disks } = spec;
        return { name, uuid, firmware, cpus, memoryMiB, disks, defined };
      })
      .sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  }

  /** Reads the state of the folders that are new. A person may also have deleted or repaired one. */
  async load(): Promise<void> {
    await mkdir(VMS_FOLDER, { recursive: true, mode: 0o711 });
    const names = await readdir(VMS_FOLDER);
    this.damaged.clear();
    for (const [name, { state }] of this.all)
      if (state.vino !== this.vino && !names.includes(name)) this.all.delete(name);
    for (const name of names.filter((each) => !this.all.has(each))) {
      try {
        const state = await readJson(stateFileOf(name), vmStateSchema);
        if (state) this.all.set(name, new Vm(state, () => this.usablePlatform()));
      } catch (error) {
        this.damaged.set(name, messageOf(error));
      }
    }
  }

  /** Reads what the disk and libvirt have. */
  async refresh(): Promise<void> {
    await this.load();
    const { events } = this;
    const [domains, running] = await Promise.all([libvirt.domains(), libvirt.running()]);
    this.domains = domains;
    // An event that came meanwhile is newer than the list, and causes another pass.
    if (events === this.events) for (const vm of this.ours) vm.isOn = running.has(vm.name);
  }

  onEvent({ name, type }: DomainEvent): void {
    const vm = this.get(name);
    this.events++;
    if (!vm) return;
    if (type === 'started' || type === 'stopped') vm.isOn = type === 'started';
    if (type === 'started' || type === 'signalled') vm.wasSignalled = type === 'signalled';
    if (type === 'reset')
      vm.onReset().catch((error: unknown) => this.log.error({ vm: name, error }, 'cannot end an override'));
  }

  /** The only way in which a VM or a disk is deleted. */
  remove({ removals }: HypervisorSpec): Promise<Outcome[]> {
    const doomed = this.ours.filter(({ state }) => removals.includes(state.uuid));
    return this.each(doomed, 'be deleted', async (vm) => {
      await vm.remove(this.isKnown(vm));
      this.all.delete(vm.name);
      this.domains.delete(vm.name);
      this.log.info({ vm: vm.name }, 'deleted a VM and its disks');
    });
  }

  /** Makes and changes the record's VMs, except those on one of the `unusable` bridges. */
  async define(record: HypervisorSpec, facts: NodeFacts, unusable: ReadonlySet<string>): Promise<Outcome[]> {
    const { value: platform, problem } = platformOf(record, facts);
    if (problem) {
      // A refused change leaves the VMs able to start as before, also after a restart.
      const stored = await readJson(PLATFORM_FILE, platformSchema);
      this.platform = stored ? { value: stored } : { problem };
      return [problem];
    }
    if (!jsonEqual(platform, this.platform.value)) await writeJson(PLATFORM_FILE, platform);
    this.platform = { value: platform };
    const specs = record.vms.filter(
      ({ interfaces }) => !interfaces.some(({ bridge }) => unusable.has(bridge)),
    );
    return this.each(specs, 'be defined', (spec) => this.defineOne(spec, facts, platform));
  }

  restorePower(): Promise<Outcome[]> {
    const differing = this.ours.filter((vm) => this.isKnown(vm) && vm.isOn !== (vm.state.power === 'On'));
    return this.each(differing, 'start', (vm) => vm.restorePower());
  }

  /** For changes that an earlier agent stored and did not live to apply. */
  applyStates(): Promise<Outcome[]> {
    const running = this.ours.filter((vm) => this.isKnown(vm) && vm.isOn);
    return this.each(running, 'be changed', (vm) => vm.applyState());
  }

  private isKnown({ name, state }: Vm): boolean {
    return this.domains.get(name) === state.uuid;
  }

  private usablePlatform(): Platform {
    if (this.platform.problem) throw new Error(textOf(this.platform.problem));
    return this.platform.value;
  }

  /** One VM's failure holds up no other. */
  private async each<T extends { name: string }>(
    vms: readonly T[],
    verb: string,
    act: (vm: T) => Promise<Outcome | undefined> | Promise<void>,
  ): Promise<Outcome[]> {
    const problems: Outcome[] = [];
    for (const vm of vms) {
      const problem = await act(vm).catch((error: unknown) =>
        failed('VMError', `VM ${vm.name} on node ${this.node} cannot ${verb}: ${messageOf(error)}`),
      );
      if (problem) problems.push(problem);
    }
    return problems;
  }

  private async find(name: string): Promise<Found> {
    const state = this.all.get(name)?.state;
    const uuid = this.domains.get(name);
    if (state || !existsSync(builderDiskOf(name))) return { state, uuid, builder: undefined };
    const firmware = uuid === builderUuidOf(name) ? await libvirt.firmwareOf(uuid) : 'bios';
    return { state, uuid, builder: { firmware } };
  }

  private async defineOne(spec: VmSpec, facts: NodeFacts, platform: Platform): Promise<Outcome | undefined> {
    const { name } = spec;
    const damage = this.damaged.get(name);
    if (damage)
      return stalled('StateDamaged', `on node ${this.node}, ${damage}`, {
        remedy: 'repair the file, or delete it and undefine the VM in libvirt, which keeps its disks',
      });
    const found = await this.find(name);
    const context = { vino: this.vino, node: this.node, newUuid: randomUUID() };
    const { value: next, problem } = nextStateOf(spec, found, context);
    if (problem) return problem;
    const others = [...this.all.values()].filter((vm) => vm.name !== name).map(({ state }) => claimOf(state));
    const refusal =
      lostDiskProblem(next, existsSync, this.node) ??
      capacityProblem(claimOf(next), found.state && claimOf(found.state), others, facts, platform);
    if (refusal) return refusal;

    const vm = this.all.get(name) ?? new Vm(next, () => this.usablePlatform());
    this.all.set(name, vm);
    // Decided again under the VM's lock, since Redfish may have changed it meanwhile.
    await vm.define(
      (state) => nextStateOf(spec, { ...found, state }, context).value ?? state,
      this.isKnown(vm),
    );
    if (!found.state) this.log.info({ vm: name, adopted: next.adopted }, 'defined a VM');
    this.domains.set(name, next.uuid);
    return undefined;
  }
}
