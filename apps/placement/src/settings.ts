import { isNamespaceName, isObjectName } from '@plinth/api-kubernetes';
import type { GatewayRef } from '@plinth/api-openstack';
import { type Flag, UsageError } from '@plinth/runtime';

const INITIAL_IMAGE = 'quay.io/podified-antelope-centos9/openstack-placement-api:current-podified';
const MODES = ['standalone', 'shared', 'off'] as const;

export interface Settings {
  /** Whether the app manages control planes alone, beside another operator, or not at all. */
  readonly mode: (typeof MODES)[number];
  /** For objects that name no image: `given` is for all of them, and `initial` for those that have run none. */
  readonly images: { readonly given: string | undefined; readonly initial: string };
  /** The version that the default image belongs to. Undefined means any. */
  readonly release: string | undefined;
  readonly publicDomain: string | undefined;
  readonly gateway: Required<GatewayRef> | undefined;
}

export const FLAGS: Record<string, Flag> = {
  'control-plane-mode': {
    value: MODES.join('|'),
    description: 'Whether OpenStackControlPlanes are managed alone, beside another operator, or not at all',
    default: 'standalone',
  },
  'default-image': {
    value: 'image',
    description: 'The image of every object that names none, in place of the one that it has run',
    aliases: ['RELATED_IMAGE_PLACEMENT_API_IMAGE_URL_DEFAULT'],
  },
  'initial-image': {
    value: 'image',
    description: 'The image of a new object that names none',
    default: INITIAL_IMAGE,
  },
  'release-version': {
    value: 'version',
    description: 'The version that the default image belongs to (default any)',
    aliases: ['OPENSTACK_RELEASE_VERSION'],
  },
  'public-domain': { value: 'domain', description: 'The domain of public hosts that no router assigns' },
  gateway: {
    value: 'namespace/name',
    description: 'The Gateway to expose Placement through where there is no Route API; needs --public-domain',
  },
};

function parseGateway(text: string): Required<GatewayRef> {
  const [namespace = '', name = '', ...rest] = text.split('/');
  if (isNamespaceName(namespace) && isObjectName(name) && rest.length === 0) return { namespace, name };
  throw new UsageError(`--gateway must be namespace/name, not "${text}"`);
}

export function settingsFrom(flags: ReadonlyMap<string, string>): Settings {
  const given = (name: string) => flags.get(name) || undefined;
  const modeText = flags.get('control-plane-mode') ?? 'standalone';
  const mode = MODES.find((candidate) => candidate === modeText);
  if (!mode)
    throw new UsageError(`--control-plane-mode must be one of ${MODES.join(', ')}, not "${modeText}"`);
  const publicDomain = given('public-domain');
  const gateway = given('gateway');
  if (publicDomain !== undefined && !isObjectName(publicDomain))
    throw new UsageError(`--public-domain must be a domain name in lower case, not "${publicDomain}"`);
  if (gateway !== undefined && publicDomain === undefined)
    throw new UsageError('--gateway needs --public-domain, since a Gateway assigns no host');
  const images = { given: given('default-image'), initial: given('initial-image') ?? INITIAL_IMAGE };
  return {
    mode,
    images,
    release: given('release-version'),
    publicDomain,
    gateway: gateway === undefined ? undefined : parseGateway(gateway),
  };
}
