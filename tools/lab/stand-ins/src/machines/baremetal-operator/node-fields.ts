// What metal3 tells Ironic about a host.
import { type Secret, secretValue } from '@plinth/api-kubernetes';
import type { BareMetalHost } from '@plinth/api-machines';
import { parse } from 'yaml';
import type { NodeChanges } from './ironic';

export const nodeNameOf = ({ metadata }: BareMetalHost): string =>
  `${metadata.namespace ?? ''}~${metadata.name}`;

const addressOf = ({ spec }: BareMetalHost) => new URL(spec?.bmc?.address ?? '');

const capabilitiesOf = ({ spec }: BareMetalHost) =>
  `boot_mode:${spec?.bootMode === 'legacy' ? 'bios' : 'uefi'}`;

export function driverInfoOf(host: BareMetalHost, credentials: Secret): object {
  const { protocol, host: server, pathname } = addressOf(host);
  return {
    redfish_address: `${protocol.split('+')[1] ?? 'https:'}//${server}`,
    redfish_system_id: pathname,
    redfish_username: secretValue(credentials, 'username')?.trim(),
    redfish_password: secretValue(credentials, 'password')?.trim(),
    ...(host.spec?.bmc?.disableCertificateVerification && { redfish_verify_ca: false }),
  };
}

export const newNodeOf = (host: BareMetalHost, driverInfo: object) => ({
  uuid: host.metadata.uid ?? '',
  name: nodeNameOf(host),
  driver: 'redfish',
  boot_interface: addressOf(host).protocol.includes('virtualmedia') ? 'redfish-virtual-media' : 'ipxe',
  inspect_interface: 'agent',
  raid_interface: 'redfish',
  firmware_interface: 'redfish',
  driver_info: driverInfo,
  properties: { capabilities: capabilitiesOf(host), cpu_arch: 'x86_64' },
});

export function deployChangesOf(host: BareMetalHost): NodeChanges {
  const { image, rootDeviceHints: { deviceName } = {} } = host.spec ?? {};
  const hasType = image?.checksumType !== undefined && image.checksumType !== 'auto';
  return {
    '/properties/capabilities': capabilitiesOf(host),
    '/driver_info/force_persistent_boot_device': 'Default',
    '/instance_info': {
      image_source: image?.url,
      ...(hasType
        ? { image_os_hash_algo: image.checksumType, image_os_hash_value: image.checksum }
        : { image_checksum: image?.checksum }),
      root_device: deviceName && { name: `s== ${deviceName}` },
    },
  };
}

export function configDriveOf(
  { metadata: { name, uid } }: BareMetalHost,
  userData: Secret | undefined,
  networkData: Secret | undefined,
): object {
  const network = networkData && secretValue(networkData, 'networkData');
  const parsed: unknown = network && parse(network);
  return {
    meta_data: { uuid: uid, name, 'local-hostname': name, local_hostname: name },
    user_data: userData && secretValue(userData, 'userData'),
    network_data: parsed,
  };
}
