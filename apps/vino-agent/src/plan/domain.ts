import type { HypervisorSpec } from '@plinth/api-vino';
import XmlBuilder from 'fast-xml-builder';
import { BOOT_DEVICES, bootOrderOf } from './boot';
import { disksOf, folderOf, mediaFileOf, NO_OVERRIDE, type VmState } from './state';

/** How all of a node's VMs run. */
export interface Platform {
  readonly accelerator: HypervisorSpec['accelerator'];
  /** The CPUs that VMs may use. */
  readonly cpus: readonly number[];
}

const OVMF = '/usr/share/OVMF/OVMF';

const builder = new XmlBuilder({
  ignoreAttributes: false,
  attributeNamePrefix: '$',
  format: true,
  suppressEmptyNode: true,
  suppressBooleanAttributes: false,
});

const bootable = (alias: string, state: VmState) => ({
  boot: { $order: bootOrderOf(state).indexOf(alias) + 1 },
  alias: { $name: alias },
});

function driveOf(state: VmState): object {
  return {
    $type: 'file',
    $device: 'cdrom',
    // Always raw, because a qcow2 image could name a file of the node as its base.
    driver: { $name: 'qemu', $type: 'raw' },
    ...(state.media !== undefined && { source: { $file: mediaFileOf(state.spec.name) } }),
    target: { $dev: 'sda', $bus: 'sata' },
    readonly: '',
    ...bootable(BOOT_DEVICES.Cd, state),
  };
}

function devicesOf(state: VmState, vncPassword: string | undefined): object {
  const { spec } = state;
  const disks = disksOf(state).map(({ name, format, file }, index) => ({
    $type: 'file',
    $device: 'disk',
    driver: { $name: 'qemu', $type: format, $discard: 'unmap' },
    source: { $file: file },
    backingStore: '',
    target: { $dev: `vd${String.fromCharCode('a'.charCodeAt(0) + index)}`, $bus: 'virtio' },
    serial: name,
    ...(index === 0 && bootable(BOOT_DEVICES.Hdd, state)),
  }));
  return {
    disk: [...disks, driveOf(state)],
    controller: { $type: 'usb', $model: 'none' },
    interface: spec.interfaces.map(({ mac, bridge, boot }) => ({
      $type: 'bridge',
      mac: { $address: mac },
      source: { $bridge: bridge },
      model: { $type: 'virtio' },
      ...(boot && bootable(BOOT_DEVICES.Pxe, state)),
    })),
    serial: { $type: 'pty', log: { $file: `${folderOf(spec.name)}/console.log`, $append: 'on' } },
    ...(spec.vnc && { video: { model: { $type: 'vga' } } }),
    ...(spec.vnc &&
      vncPassword && {
        graphics: { $type: 'vnc', $autoport: 'yes', $listen: '127.0.0.1', $passwd: vncPassword },
      }),
    rng: { $model: 'virtio', backend: { $model: 'random', '#text': '/dev/urandom' } },
    memballoon: { $model: 'none' },
  };
}

/** The XML to start the VM with. Without a password it has no VNC console. */
export function domainXml(state: VmState, { accelerator, cpus }: Platform, vncPassword?: string): string {
  const { spec, uuid, firmware, adopted } = state;
  const isKvm = accelerator === 'kvm';
  return builder.build({
    domain: {
      $type: isKvm ? 'kvm' : 'qemu',
      name: spec.name,
      uuid,
      memory: { $unit: 'MiB', '#text': spec.memoryMiB },
      vcpu: { $placement: 'static', $cpuset: cpus.join(','), '#text': spec.cpus },
      os: {
        type: { $arch: 'x86_64', $machine: adopted ? 'pc' : 'q35', '#text': 'hvm' },
        ...(firmware === 'bios' && { bios: { $useserial: 'yes' } }),
        ...(firmware === 'uefi' && {
          loader: { $readonly: 'yes', $type: 'pflash', '#text': `${OVMF}_CODE_4M.fd` },
          nvram: { $template: `${OVMF}_VARS_4M.fd`, '#text': `${folderOf(spec.name)}/nvram.fd` },
        }),
      },
      features: { acpi: '', apic: '' },
      cpu: { $mode: isKvm ? 'host-passthrough' : 'maximum' },
      devices: devicesOf(state, vncPassword),
    },
  });
}

/** The definition that libvirt stores. It leaves out what Redfish changes often, and the VNC password. */
export const definitionXml = (state: VmState, platform: Platform): string =>
  domainXml({ ...state, boot: NO_OVERRIDE, media: undefined }, platform);
