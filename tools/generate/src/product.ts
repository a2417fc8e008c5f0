import type { Resource } from '@plinth/api-schema';
import type { App } from '@plinth/runtime';

/** What is generated for one app. */
export interface Product {
  readonly name: string;
  readonly app?: App;
  /** The kinds that it reconciles. */
  readonly resources: readonly Resource[];
}
