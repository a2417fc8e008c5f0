import {
  defineResource,
  integer,
  object,
  type ObjectOf,
  optional,
  optionals,
  type Static,
  text,
  textMap,
} from '@plinth/api-schema';
import { GROUP, provisioning, provisioningColumns, reported } from './common';

const unused = (container: string) =>
  optional(text(`The image of the original's ${container}. Plinth does not use it.`));

export const ProvisionServer = defineResource({
  group: GROUP,
  kind: 'OpenStackProvisionServer',
  plural: 'openstackprovisionservers',
  shortNames: ['osprovserver', 'osprovservers'],
  versions: ['v1beta1'],
  description: 'Downloads a disk image, and serves it to the machines on the provisioning network.',
  spec: object('', {
    baseImageUrl: text('Where the image comes from. One whose name ends in `.gz` or `.xz` is unpacked.'),
    port: integer('The port of the node on which the image is served, from 1024 to 65535.'),
    interface: optional(
      text(
        "The node's interface on the provisioning network. The default is the one in OpenShift's Provisioning object, or else the one with the node's own address.",
      ),
    ),
    nodeSelector: optional(textMap('The labels of the nodes that have that interface.')),
    caConfigMap: optional(
      text('A ConfigMap whose `ca.crt` is trusted for the download, beside the public CAs.'),
    ),
    agentImageUrl: unused('address finder'),
    apacheImageUrl: unused('web server'),
    downloaderImageUrl: unused('downloader'),
  }),
  status: optionals('', {
    localImageUrl: text('Where the machines fetch the image. It is set only while the image is served.'),
    localImageChecksum: text('The SHA-256 of the image at that URL, in hex.'),
    provisionIp: text('The address in that URL.'),
    provisioningStatus: optionals('The state, in short.', provisioning),
    ...reported,
  }),
  columns: provisioningColumns,
});

export type ProvisionServer = ObjectOf<typeof ProvisionServer>;

/** What image-server leaves in its termination message once it has the image. */
export const servedImageSchema = object('', {
  address: text('The IP address on which it listens.', { pattern: '^[0-9a-f.:]+$' }),
  name: text("The image's file name.", { pattern: '^\\w[\\w.-]*$' }),
  sha256: text('In hex.', { pattern: '^[0-9a-f]{64}$' }),
});

export type ServedImage = Static<typeof servedImageSchema>;

/** It has the checksum in it, so that no cache takes a new image for an old one. */
export const imagePathOf = ({ sha256, name }: ServedImage): string => `/images/${sha256}/${name}`;

export const originOf = (address: string, port: number): string =>
  `http://${address.includes(':') ? `[${address}]` : address}:${port}`;
