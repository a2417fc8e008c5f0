import type { Work } from '@plinth/runtime';
import type { SectionInputs } from './inputs';
import { routeName } from './section';

/** One way to reach the service from outside. */
export interface Ingress extends Work {
  /** What it writes, which therefore stays. */
  readonly keeps: readonly ('route' | 'http-route' | 'certificate')[];
  readonly host?: string;
  readonly url?: string;
  /** Clients' TLS ends in the pods, whose certificate then needs the host. */
  readonly passesThrough?: boolean;
}

export function hostInDomain(inputs: SectionInputs): string | undefined {
  const { plane, settings } = inputs;
  return (
    settings.publicDomain && `${routeName(inputs)}-${plane.metadata.namespace ?? ''}.${settings.publicDomain}`
  );
}
