// A password changes in three steps, so that no request fails: the agent accepts both, the hosts' Secrets get the new
// one, and the old one is withdrawn once metal3 has handed the new one to Ironic.
import { jsonEqual } from '@plinth/api-kubernetes';
import type { BareMetalHost } from '@plinth/api-machines';
import { type CredentialHash, currentStatusOf, type Hypervisor } from '@plinth/api-vino';
import type { Inputs } from '../inputs';
import { isLabelledFor } from '../names';
import { type Credentials, credentialsIn, slowHash } from '../spec/credentials';

/** The agent hashes a wrong password once for each. */
const MAX_ACCEPTED = 8;

function hashOf({ username, password }: Credentials, { vino }: Inputs): CredentialHash {
  const salt = vino.metadata.uid ?? '';
  // metal3 drops the white space around both.
  return { salt, hash: slowHash(`${username.trim()}:${password.trim()}`, salt) };
}

/** Whether the node's agent has confirmed that it accepts these. */
export const isAccepted = (
  credentials: Credentials,
  record: Hypervisor | undefined,
  inputs: Inputs,
): boolean =>
  currentStatusOf(record) !== undefined &&
  record?.spec.credentials.some((each) => jsonEqual(each, hashOf(credentials, inputs))) === true;

export function acceptedCredentials(
  wanted: Credentials,
  hosts: readonly BareMetalHost[],
  live: Hypervisor | undefined,
  inputs: Inputs,
): CredentialHash[] {
  const users = hosts.flatMap(({ spec, status }) => {
    const secret = inputs.secrets.get(spec?.bmc?.credentialsName ?? '');
    if (!secret || !isLabelledFor(inputs.vino, secret)) return [];
    const checked = status?.operationalStatus === 'detached' ? undefined : status?.goodCredentials;
    const isBehind =
      Boolean(checked?.credentialsVersion) && checked?.credentialsVersion !== secret.metadata.resourceVersion;
    return { credentials: credentialsIn(secret), isBehind };
  });
  const hashes = [
    ...[wanted, ...users.map(({ credentials }) => credentials)]
      .filter((credentials, index) => index === 0 || credentials.password !== '')
      .map((credentials) => hashOf(credentials, inputs)),
    ...(users.some(({ isBehind }) => isBehind) ? (live?.spec.credentials ?? []) : []),
  ];
  return [...new Map(hashes.map((each) => [each.hash, each])).values()].slice(0, MAX_ACCEPTED);
}
