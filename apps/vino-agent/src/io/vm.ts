import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { digest, jsonEqual } from '@plinth/api-kubernetes';
import { AGENT_PATHS, vncPasswordOf } from '@plinth/api-vino';
import { messageOf } from '@plinth/runtime';
import pLimit from 'p-limit';
import { afterBoot, bootOrderCommands, bootOrderOf } from '../plan/boot';
import { definitionXml, domainXml, type Platform } from '../plan/domain';
import { builderDiskOf, disksOf, folderOf, mediaFileOf, type VmState } from '../plan/state';
import { grownFilesOf, wasSwitchedOff } from '../plan/vm';
import { Refusal } from '../redfish/refusal';
import type { BootChange, MediaRequest, ResetType } from '../redfish/requests';
import { createDiskIfAbsent, growDisk } from './disks';
import { download } from './download';
import { readIfPresent, writeJson } from './files';
import { libvirt } from './libvirt';

export const stateFileOf = (name: string): string => `${folderOf(name)}/state.json`;

/**
 * One VM and its BMC. Its operations run one at a time. Wherever the agent is killed, the next one finds a stored
 * state from which it finishes the work, or a request that was never answered.
 */
export class Vm {
  /** As libvirt last reported it. */
  isOn = false;
  /** Something on the node ended QEMU since it last started. */
  wasSignalled = false;
  private readonly exclusive = pLimit(1);
  private isDownloading = false;
  private isRemoved = false;

  /** `platform` throws while the node cannot run VMs. */
  constructor(
    public state: VmState,
    private readonly platform: () => Platform,
  ) {}

  get name(): string {
    return this.state.spec.name;
  }

  /** Makes the disks that are missing, and gives libvirt the definition if it lacks this one. */
  define(next: (state: VmState) => VmState, isKnown: boolean): Promise<void> {
    return this.exclusive(async () => {
      const state = next(this.state);
      if (!existsSync(stateFileOf(this.name))) await writeJson(stateFileOf(this.name), state);
      await this.store(state);
      for (const disk of disksOf(state)) await createDiskIfAbsent(disk);
      await this.store({ madeDisks: state.spec.disks.map(({ name }) => name) });
      const xml = definitionXml(state, this.platform());
      if (isKnown && state.definition === digest(xml)) return;
      await libvirt.define(xml);
      await this.store({ definition: digest(xml) });
    });
  }

  /** The state goes last, because it is what marks the rest as the agent's. */
  remove(isKnown: boolean): Promise<void> {
    return this.exclusive(async () => {
      await this.store({ power: 'Off' });
      if (isKnown) {
        await this.stop();
        await libvirt.undefine(this.state.uuid);
      }
      if (this.state.adopted) await rm(builderDiskOf(this.name), { force: true });
      for (const { file } of disksOf(this.state)) await rm(file, { force: true });
      await rm(folderOf(this.name), { recursive: true, force: true });
      this.isRemoved = true;
    });
  }

  /** Starts a VM that was lost with libvirt or the node, and notes one that was switched on or off in another way. */
  restorePower(): Promise<void> {
    return this.exclusive(async () => {
      const reason = await libvirt.reasonForBeingOff(this.state.uuid);
      this.isOn = reason === undefined;
      if (reason === undefined) await this.store({ power: 'On' });
      else if (wasSwitchedOff(reason, this.wasSignalled)) await this.store({ power: 'Off' });
      else if (this.state.power === 'On') await this.start();
    });
  }

  reset(type: ResetType): Promise<void> {
    return this.exclusive(async () => {
      const { uuid } = this.state;
      if (type === 'ForceOff') await this.store({ power: 'Off' });
      if (type === 'ForceOff' || type === 'ForceRestart') await this.stop();
      if (type === 'ForceOff') return;
      if (await this.isRunning()) {
        if (type === 'GracefulShutdown') await libvirt.signal('shutdown', uuid);
        if (type === 'GracefulRestart') await libvirt.signal('reboot', uuid);
        if (type === 'Nmi') await libvirt.signal('inject-nmi', uuid);
      } else if (type === 'Nmi') {
        throw new Refusal(409, 'ResourceInStandby', `${this.name} is off`);
      } else if (type === 'GracefulShutdown') {
        await this.store({ power: 'Off' });
      } else {
        await this.start();
      }
    });
  }

  setBoot({ firmware, target, enabled }: BootChange): Promise<void> {
    return this.exclusive(async () => {
      const { boot } = this.state;
      // A target alone would otherwise have no effect.
      const implied = target && target !== 'None' && boot.enabled === 'Disabled' ? 'Once' : boot.enabled;
      await this.store({
        firmware: firmware ?? this.state.firmware,
        boot: { target: target ?? boot.target, enabled: enabled ?? implied },
        startedOnce: undefined,
      });
      if (this.isOn) await this.whileRunning(() => this.applyBootOrder());
    });
  }

  /** The guest has rebooted, which uses up an override that was for one boot. */
  onReset(): Promise<void> {
    return this.exclusive(() => this.whileRunning(() => this.endSingleOverride()));
  }

  /** Gives a running VM the boot order and the CD of the stored state. */
  applyState(): Promise<void> {
    return this.exclusive(() =>
      this.whileRunning(async () => {
        if (this.state.startedOnce) await this.endSingleOverride();
        await this.applyBootOrder();
        await this.applyMedia();
      }),
    );
  }

  async insertMedia(request: MediaRequest, signal: AbortSignal): Promise<void> {
    // A client sends the request again when its answer is lost.
    if (this.state.media === request.url) return;
    if (this.isDownloading || this.state.media !== undefined)
      throw new Refusal(409, 'ResourceInUse', `the drive of ${this.name} is in use; eject it first`);
    const partial = `${mediaFileOf(this.name)}.partial`;
    this.isDownloading = true;
    try {
      // Outside the lock, so that the VM can be switched meanwhile.
      await download(request, partial, { verify: this.state.verifiesMedia === true, signal }).catch(
        (error: unknown) => {
          throw new Refusal(
            400,
            'CouldNotEstablishConnection',
            `the image cannot be had: ${messageOf(error)}`,
          );
        },
      );
      await this.exclusive(async () => {
        await rename(partial, mediaFileOf(this.name));
        await this.store({ media: request.url });
        await this.whileRunning(() => this.applyMedia());
      });
    } finally {
      await rm(partial, { force: true });
      this.isDownloading = false;
    }
  }

  ejectMedia(): Promise<void> {
    return this.exclusive(async () => {
      await this.store({ media: undefined });
      await this.whileRunning(() => this.applyMedia());
      await rm(mediaFileOf(this.name), { force: true });
    });
  }

  setVerifiesMedia(verifiesMedia: boolean): Promise<void> {
    return this.exclusive(() => this.store({ verifiesMedia }));
  }

  private async store(change: Partial<VmState>): Promise<void> {
    // A request may have waited behind the removal.
    if (this.isRemoved) throw new Refusal(404, 'ResourceMissingAtURI', `${this.name} has been deleted`);
    const next = { ...this.state, ...change };
    if (!jsonEqual(next, this.state)) await writeJson(stateFileOf(this.name), next);
    this.state = next;
  }

  private async isRunning(): Promise<boolean> {
    return (this.isOn = (await libvirt.reasonForBeingOff(this.state.uuid)) === undefined);
  }

  /** An error counts only if the VM still runs: one that is off gets its stored state when it starts. */
  private async whileRunning(change: () => Promise<unknown>): Promise<void> {
    try {
      await change();
    } catch (error) {
      if (await this.isRunning()) throw error;
    }
  }

  private async start(): Promise<void> {
    const { state } = this;
    const password = state.spec.vnc ? await readIfPresent(`${AGENT_PATHS.credentials}/password`) : undefined;
    const xml = domainXml(state, this.platform(), password && vncPasswordOf(password));
    await this.store({ files: grownFilesOf(state) });
    // The builder's disk has the size of a flavour that may be gone.
    for (const disk of disksOf(state).slice(state.adopted ? 1 : 0)) await growDisk(disk);
    if (state.boot.enabled === 'Once') await this.store({ startedOnce: true });
    await libvirt.start(xml);
    this.isOn = true;
    this.wasSignalled = false;
    await this.store({ power: 'On' });
    await this.whileRunning(() => this.endSingleOverride());
  }

  private async stop(): Promise<void> {
    await this.whileRunning(() => libvirt.signal('destroy', this.state.uuid));
    this.isOn = false;
  }

  /** The firmware has been given its order for this boot, so a change now applies from the next reset on. */
  private async endSingleOverride(): Promise<void> {
    if (this.state.boot.enabled !== 'Once') return;
    await this.store({ boot: afterBoot(this.state.boot), startedOnce: undefined });
    await this.applyBootOrder();
  }

  private applyBootOrder(): Promise<void> {
    return libvirt.monitor(this.state.uuid, bootOrderCommands(bootOrderOf(this.state)));
  }

  private applyMedia(): Promise<unknown> {
    const file = this.state.media === undefined ? undefined : mediaFileOf(this.name);
    return libvirt.changeMedia(this.state.uuid, file);
  }
}
