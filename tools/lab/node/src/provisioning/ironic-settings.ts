import { KERNEL_ARGUMENTS, NODE_ADDRESS } from '../layout';
import { MENUS } from './boot-partition';

/** Ironic's folder in its pod. */
export const STATE = '/var/lib/ironic';

export const HTTP_PORT = 6180;

export const IRONIC_URL = `http://${NODE_ADDRESS}:6385`;

/** It has `boot.ipxe`, and `debian/disk.qcow2` and `busybox/disk.qcow2` with their `.md5sum`. */
export const IRONIC_FILES = `http://${NODE_ADDRESS}:${HTTP_PORT}`;

const kernelArguments = `${KERNEL_ARGUMENTS} ipa-insecure=1`;

const enabled = {
  hardware_types: 'redfish',
  bios_interfaces: 'redfish',
  boot_interfaces: 'ipxe,redfish-virtual-media',
  deploy_interfaces: 'direct',
  firmware_interfaces: 'redfish',
  inspect_interfaces: 'agent',
  management_interfaces: 'redfish',
  network_interfaces: 'noop',
  power_interfaces: 'redfish',
  raid_interfaces: 'redfish',
  vendor_interfaces: 'redfish',
};

/** Ironic alone in one process, as metal3 runs it: it leaves DHCP to others, and wipes only a disk's metadata. */
const SECTIONS = {
  DEFAULT: {
    ...Object.fromEntries(Object.entries(enabled).map(([name, value]) => [`enabled_${name}`, value])),
    auth_strategy: 'noauth',
    rpc_transport: 'none',
    my_ip: NODE_ADDRESS,
    use_stderr: true,
    state_path: STATE,
    tempdir: STATE,
    grub_config_path: MENUS.cd,
    isolinux_bin: '/usr/lib/ISOLINUX/isolinux.bin',
    minimum_required_memory: 0,
  },
  agent: { certificates_path: `${STATE}/certificates`, deploy_logs_local_path: `${STATE}/logs` },
  api: { host_ip: NODE_ADDRESS, api_workers: 1, ramdisk_heartbeat_timeout: 30 },
  conductor: {
    deploy_kernel: `${IRONIC_FILES}/ramdisk/vmlinuz`,
    deploy_ramdisk: `${IRONIC_FILES}/ramdisk/initrd`,
    bootloader: `${IRONIC_FILES}/ramdisk/esp.img`,
    power_state_change_timeout: 120,
  },
  database: { connection: `sqlite:///${STATE}/ironic.db`, sqlite_synchronous: false },
  deploy: {
    http_url: IRONIC_FILES,
    http_root: `${STATE}/http`,
    iso_master_path: `${STATE}/cache/iso`,
    erase_devices_priority: 0,
    erase_devices_metadata_priority: 10,
    fast_track: true,
    fast_track_timeout: 120,
  },
  dhcp: { dhcp_provider: 'none' },
  inspector: { power_off: false },
  nova: { send_power_notifications: false },
  oslo_concurrency: { lock_path: STATE },
  pxe: {
    kernel_append_params: kernelArguments,
    enable_netboot_fallback: true,
    images_path: `${STATE}/images`,
    instance_master_path: `${STATE}/cache/images`,
    tftp_master_path: `${STATE}/cache/boot`,
    tftp_root: `${STATE}/tftp`,
  },
  redfish: { kernel_append_params: kernelArguments, use_swift: false, verify_ca: `${STATE}/bmc-ca.crt` },
  service_catalog: { auth_type: 'none', endpoint_override: IRONIC_URL },
};

export const ironicConf = (): string =>
  Object.entries(SECTIONS)
    .flatMap(([section, options]) => [
      `[${section}]`,
      ...Object.entries(options).map(([name, value]) => `${name} = ${String(value)}`),
    ])
    .join('\n');
