import { type Boot, NO_OVERRIDE, type VmState } from './state';

/** The aliases of the devices that a VM can boot from, in their usual order. */
export const BOOT_DEVICES = { Hdd: 'ua-root', Pxe: 'ua-boot-nic', Cd: 'ua-cd' };

/** The aliases of the VM's devices, with the override's target first. */
export function bootOrderOf({ boot, spec }: VmState): string[] {
  const hasBootNic = spec.interfaces.some((each) => each.boot);
  const devices = Object.entries(BOOT_DEVICES).filter(([target]) => target !== 'Pxe' || hasBootNic);
  const isFirst = (target: string) => Number(boot.enabled !== 'Disabled' && boot.target === target);
  return devices.sort(([a], [b]) => isFirst(b) - isFirst(a)).map(([, alias]) => alias);
}

export const afterBoot = (boot: Boot): Boot => (boot.enabled === 'Once' ? NO_OVERRIDE : boot);

/**
 * The QMP commands that give a running VM this order from its next reset on. QEMU refuses an index that any device
 * has, so all are cleared first.
 */
export function bootOrderCommands(order: readonly string[]): object[] {
  const set = (alias: string, value: number) => ({
    execute: 'qom-set',
    arguments: { path: `/machine/peripheral/${alias}`, property: 'bootindex', value },
  });
  return [...order.map((alias) => set(alias, -1)), ...order.map((alias, index) => set(alias, index + 1))];
}
