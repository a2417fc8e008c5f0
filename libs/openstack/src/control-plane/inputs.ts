import type { Secret } from '@plinth/api-kubernetes';
import type { Certificate, GatewayRef, HttpRoute, Issuer, Route } from '@plinth/api-openstack';
import type { ServiceObject } from '../service/subject';
import type { Section } from './section';
import type { Server } from './served';

export interface SectionSettings {
  /** Whether this app makes the CAs and their bundle. Otherwise it waits for the control plane's operator to. */
  readonly keepsAuthorities: boolean;
  readonly publicDomain: string | undefined;
  readonly gateway: Required<GatewayRef> | undefined;
}

/** The objects that a section's plan reads. */
export interface SectionResources extends Section {
  /** The object that the section's template describes. */
  readonly api: ServiceObject | undefined;
  readonly route: Route | undefined;
  readonly httpRoute: HttpRoute | undefined;
  readonly issuers: ReadonlyMap<string, Issuer | undefined>;
  /** Those that have the label of an endpoint's Issuer. */
  readonly labelledIssuers: readonly Issuer[];
  readonly certificates: ReadonlyMap<string, Certificate | undefined>;
  readonly secrets: ReadonlyMap<string, Secret | undefined>;
  readonly bundle: Secret | undefined;
  readonly publicRoots: readonly string[];
  readonly installed: {
    readonly certManager: boolean;
    readonly routes: boolean;
    readonly httpRoutes: boolean;
  };
  readonly settings: SectionSettings;
  readonly now: Date;
}

export interface SectionInputs extends SectionResources {
  /** Read only while the bundle has a CA that is to go. */
  readonly servers: readonly Server[];
}
