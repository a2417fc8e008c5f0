import {
  atomic,
  defaulted,
  flag,
  integer,
  list,
  map,
  object,
  optional,
  optionals,
  type Static,
  text,
  textList,
  textMap,
} from '@plinth/api-schema';
import { provisioning } from '../common';

const host = object('', {
  hostname: text('The name of the host.'),
  hostRef: optional(defaulted('unassigned', text('The VM or BareMetalHost that plays the host.'))),
  ipaddresses: optional(textMap('The address and prefix length on each subnet.')),
  heldAddresses: optional(
    textMap('The addresses that its machine still has, where `ipaddresses` has another or none.'),
  ),
  image: optional(text('The URL or the volume of the image that its machine was given.')),
  sshKeys: optional(text('The fingerprints of the SSH keys that its machine was given.')),
  provisioningState: optional(text('How far the host has come.')),
  annotatedForDeletion: optional(defaulted(false, flag('The host is marked to go at the next scale-down.'))),
  userDataSecretName: optional(text('The Secret with its cloud-init user data.')),
  networkDataSecretName: optional(text('The Secret with its cloud-init network data.')),
  ctlplaneIP: optional(text('Its address on the control plane network.')),
});

export type HostStatus = Static<typeof host>;

export const hostMap = (description: string) =>
  map(`${description} An entry is a request for addresses, and removing it frees them.`, host, atomic);

export const setProgress = optionals('How far the set has come.', {
  ...provisioning,
  readyCount: integer('How many hosts are ready.'),
});

export const roleName = text('The role, unique in the namespace. Hosts are named `<lower-cased role>-<n>`.', {
  minLength: 1,
  maxLength: 63,
  rules: [
    {
      rule: "self.matches('^[A-Za-z0-9][A-Za-z0-9-]{0,58}$')",
      message: 'must be at most 59 letters, digits and hyphens, since it starts the hostnames',
    },
  ],
});

export const networks = (defaults?: readonly string[]) =>
  list('The subnets on which each host gets an address.', text(''), {
    minItems: 1,
    ...(defaults && { default: defaults }),
  });

export const CLIENT_NETWORKS = ['ctlplane', 'external'];

export const passwordSecret = optional(text("The Secret whose `NodeRootPassword` becomes root's password."));
export const deploymentSSHSecret = text('The Secret with the SSH keys of the user `cloud-admin`.');
export const domainName = optional(text('The DNS domain of the hosts.'));
export const dnsServers = optional(textList('The DNS servers of the hosts.'));
export const dnsSearchDomains = optional(textList('The DNS search domains of the hosts.'));

/** What a control plane hands on to its client. */
export const clientAccess = {
  idmSecret: optional(text('The Secret with the credentials to enrol the client in IdM.')),
  caConfigMap: optional(text('The ConfigMap with CA certificates for the client to trust.')),
  gitSecret: optional(text('The Secret with the URL and SSH key of the configuration repository.')),
  dnsServers,
  dnsSearchDomains,
};
