import type { Resource } from '@plinth/api-schema';
import type { App } from '@plinth/runtime';

/** What is generated for one app. */
export interface Product {
  readonly app: App;
  /** The kinds that it reconciles. */
  readonly resources: readonly Resource[];
  /** Kinds whose CRDs another operator may own. They are kept apart, so that installing ours replaces none. */
  readonly optionalResources?: readonly Resource[];
}
