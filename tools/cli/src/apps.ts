import {
  BaremetalSet,
  Client,
  ControlPlane,
  IpSet,
  MacAddress,
  Net,
  NetAttachment,
  NetConfig,
  ProvisionServer,
  VmSet,
} from '@plinth/api-director';
import {
  KeystoneApi,
  KeystoneApplicationCredential,
  KeystoneEndpoint,
  KeystoneService,
} from '@plinth/api-keystone';
import { CoreControlPlane, OpenStackVersion, PlacementApi } from '@plinth/api-placement';
import type { Resource } from '@plinth/api-schema';
import { Hypervisor, IpPool, Vino } from '@plinth/api-vino';
import { controlplane } from '@plinth/controlplane';
import { keystone } from '@plinth/keystone';
import { netconfig } from '@plinth/netconfig';
import { placement } from '@plinth/placement';
import type { App } from '@plinth/runtime';
import { vinoBmh } from '@plinth/vino-bmh';

export interface Product {
  readonly app: App;
  /** The kinds that are its own. */
  readonly resources: readonly Resource[];
  /** Kinds whose CRDs another operator may own. They are kept apart, so that installing ours replaces none. */
  readonly optionalResources?: readonly Resource[];
  /** Kinds that only the app and its agent write. What they hold shows in the status of the app's own kinds. */
  readonly internalResources?: readonly Resource[];
}

export const PRODUCTS: readonly Product[] = [
  { app: netconfig, resources: [NetConfig, IpSet, Net, NetAttachment, MacAddress] },
  { app: controlplane, resources: [ControlPlane, VmSet, BaremetalSet, Client, ProvisionServer] },
  {
    app: keystone,
    resources: [KeystoneApi, KeystoneService, KeystoneEndpoint, KeystoneApplicationCredential],
  },
  { app: placement, resources: [PlacementApi], optionalResources: [CoreControlPlane, OpenStackVersion] },
  { app: vinoBmh, resources: [Vino, IpPool], internalResources: [Hypervisor] },
];

export const APPS = PRODUCTS.map(({ app }) => app);

export const resourcesOf = ({ resources, optionalResources = [] }: Product): Resource[] => [
  ...resources,
  ...optionalResources,
];

export const RESOURCES = PRODUCTS.flatMap(resourcesOf);
