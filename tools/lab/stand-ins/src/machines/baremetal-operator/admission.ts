// The rules of baremetal-operator 0.11's webhook, for the fields that Plinth knows.
import { isIP } from 'node:net';
import {
  type BareMetalHost,
  type BareMetalHostSpec,
  type HostImage,
  provisioningStateOf,
} from '@plinth/api-machines';
import { type Refusal } from '../../admission';

const REDFISH_TYPES = /^(redfish(-virtualmedia|-uefihttp)?|(ilo5|idrac)-(redfish|virtualmedia))(\+https?)?$/;
const OTHER_TYPES = /^(ipmi|libvirt|irmc|(ilo4(-virtualmedia)?|ilo5)(\+https)?)$/;
const MAC = /^[\da-f]{2}([:-])[\da-f]{2}(\1[\da-f]{2}){4}$/i;
const UUID = /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i;
const DNS_LABEL = /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/i;

const isOci = ({ url }: HostImage) => url.startsWith('oci://');

function ofBmc({ bmc, bootMACAddress }: BareMetalHostSpec): Refusal[] {
  if (!bmc?.address) return [];
  const url = URL.parse(bmc.address.includes('://') ? bmc.address : `ipmi://${bmc.address}`);
  const host = url?.hostname.replace(/^\[|\]$/g, '') ?? '';
  const type = url?.protocol.slice(0, -1) ?? '';
  if (!isIP(host) && !host.split('.').every((label) => DNS_LABEL.test(label)))
    return [`the BMC address ${bmc.address} has no valid host`];
  if (!REDFISH_TYPES.test(type) && !OTHER_TYPES.test(type)) return [`there is no BMC type ${type}`];
  return [
    bootMACAddress
      ? !MAC.test(bootMACAddress) && `${bootMACAddress} is no MAC address`
      : REDFISH_TYPES.test(type) && `a BMC of the type ${type} needs bootMACAddress`,
  ];
}

function ofHost({ metadata, spec }: BareMetalHost): Refusal[] {
  if (!spec) return [];
  const { image, rootDeviceHints: { deviceName } = {} } = spec;
  return [
    ...ofBmc(spec),
    UUID.test(metadata.name) && 'the name may not be a UUID',
    ...(['userData', 'networkData'] as const).map(
      (field) =>
        (spec[field]?.namespace || metadata.namespace) !== metadata.namespace &&
        `${field} may not be in another namespace`,
    ),
    deviceName &&
      !/^\/dev\/(disk\/by-path\/)?[^/]*$/.test(deviceName) &&
      `the root device ${deviceName} is neither in /dev/ nor in /dev/disk/by-path/`,
    image && !URL.canParse(image.url) && !image.url.startsWith('/') && `${image.url} is no URL of an image`,
    image && isOci(image) && image.checksum && 'an OCI image takes no checksum',
    image && !isOci(image) && !image.checksum && 'the image has no checksum',
  ];
}

function ofChange(host: BareMetalHost, { spec: old }: BareMetalHost): Refusal[] {
  const { spec, status } = host;
  const mayMove = status?.operationalStatus === 'detached' || provisioningStateOf(host) === 'registering';
  return [
    old?.bmc?.address &&
      old.bmc.address !== spec?.bmc?.address &&
      !mayMove &&
      'the BMC address may change only while the host registers or is detached',
    old?.bootMACAddress && old.bootMACAddress !== spec?.bootMACAddress && 'bootMACAddress may not change',
    Boolean(old?.externallyProvisioned) !== Boolean(spec?.externallyProvisioned) &&
      'externallyProvisioned may not change',
  ];
}

/** Why the host may not be stored. `old` is undefined for a new one. */
export const refusalsOf = (host: BareMetalHost, old?: BareMetalHost): string[] =>
  [...ofHost(host), ...(old ? ofChange(host, old) : [])].flatMap((refusal) => refusal || []);
