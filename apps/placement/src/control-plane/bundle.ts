import { mergeMetadata, Secret, secretData, secretValue } from '@plinth/api-kubernetes';
import { done, type Outcome, stalled, waiting } from '@plinth/conditions';
import {
  CA_BUNDLE_KEY,
  certificatesIn,
  extendBundle,
  holdsCertificates,
  isOutcome,
  missing,
  publicRoots,
  refTo,
  type Work,
} from '@plinth/openstack';
import { update } from '@plinth/runtime';
import { authoritiesIn, rootsOf } from './authorities';
import type { Inputs } from './gather';
import { NAMES } from './section';

/** The issuers' CAs alone. */
export const INTERNAL_BUNDLE_KEY = 'internal-ca-bundle.pem';

export interface BundleWork extends Work {
  /** Undefined where there is nothing to trust beyond the image's own roots. */
  readonly name: string | undefined;
  /** When the next CA in it expires. */
  readonly wakeAt?: Date;
}

/** The PEM text of the user's extra CAs. */
function usersAuthorities({ plane, secrets }: Inputs): string | Outcome {
  const name = plane.spec.tls?.caBundleSecretName;
  if (!name) return '';
  const secret = secrets.get(name);
  if (!secret)
    return missing(`Secret ${name} does not exist; create it, or remove spec.tls.caBundleSecretName`);
  const values = Object.keys(secret.data ?? {})
    .sort()
    .map((key) => ({ key, text: secretValue(secret, key) ?? '' }));
  const bad = values.find(({ text }) => text !== '' && !holdsCertificates(text));
  return bad
    ? stalled('InvalidInput', `the key ${bad.key} of Secret ${name} does not hold certificates in PEM`)
    : values.map(({ text }) => text).join('\n');
}

function awaitBundle(inputs: Inputs): BundleWork {
  const name = inputs.plane.status?.tls?.caBundleSecretName || undefined;
  if (inputs.bundle || (name === undefined && authoritiesIn(inputs).length === 0))
    return { name, outcome: done };
  const what = name === undefined ? 'set status.tls.caBundleSecretName' : `make Secret ${name}`;
  return { name, outcome: waiting('Requested', `waiting for the control plane's operator to ${what}`) };
}

/** The Secret that replaces the pods' trust store. It has no owner: other services mount it too. */
export function planBundle(inputs: Inputs): BundleWork {
  const { bundle, parent, settings, now } = inputs;
  if (settings.mode === 'shared') return awaitBundle(inputs);
  const [authorities, extra, name] = [authoritiesIn(inputs), usersAuthorities(inputs), NAMES.bundle];
  if (isOutcome(extra)) return { name, outcome: extra };
  if (authorities.length === 0 && extra === '') return { name: bundle && name, outcome: done };

  const roots = authorities.flatMap((authority) => rootsOf(inputs, authority));
  const internal = extendBundle(secretValue(bundle, INTERNAL_BUNDLE_KEY), roots, now);
  const trusted = extendBundle(
    secretValue(bundle, CA_BUNDLE_KEY),
    [...certificatesIn(internal), ...certificatesIn(extra), ...publicRoots()],
    now,
  );
  const next = {
    ...bundle,
    metadata: mergeMetadata(bundle?.metadata, { ...refTo(parent, name), labels: { [name]: '' } }),
    data: { ...bundle?.data, ...secretData({ [INTERNAL_BUNDLE_KEY]: internal, [CA_BUNDLE_KEY]: trusted }) },
  };
  return {
    name,
    writes: [update(Secret, next, bundle)],
    outcome: done,
    // The Route copies from it, and this pass has read the old one.
    ifChanged: waiting('Requested', `Secret ${name} has just changed`),
    wakeAt: new Date(Math.min(...certificatesIn(trusted).map(({ expires }) => expires.getTime()))),
  };
}
