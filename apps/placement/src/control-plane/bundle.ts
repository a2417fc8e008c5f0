import { annotationOf, mergeMetadata, Secret, secretData, secretValue } from '@plinth/api-kubernetes';
import { done, listSome, type Outcome, ready, stalled, waiting } from '@plinth/conditions';
import {
  CA_BUNDLE_KEY,
  certificatesIn,
  holdsCertificates,
  isOutcome,
  missing,
  neededFor,
  type PemCertificate,
  publicRoots,
  refTo,
  reviseBundle,
  type Work,
} from '@plinth/openstack';
import { update } from '@plinth/runtime';
import { authoritiesIn, rootsOf } from './authorities';
import type { Inputs, Resources } from './gather';
import { NAMES } from './section';

/** The issuers' CAs alone. */
export const INTERNAL_BUNDLE_KEY = 'internal-ca-bundle.pem';

/** On the bundle: the fingerprints of the CAs that this app has put there, and so may take out. */
const ADDED = 'plinth.internal/added-cas';
const FIELD_MANAGER = 'plinth-placement';

export interface BundleWork extends Work {
  /** Undefined where there is nothing to trust beyond the image's own roots. */
  readonly name: string | undefined;
  /** When the next CA in it expires. */
  readonly wakeAt?: Date;
}

/** The PEM text of the user's extra CAs. */
function usersAuthorities({ plane, secrets }: Resources): string | Outcome {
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

function addedTo(bundle: Secret | undefined): PemCertificate[] {
  if (!bundle) return [];
  const held = certificatesIn(secretValue(bundle, CA_BUNDLE_KEY));
  const added = annotationOf(bundle, ADDED)?.split(' ');
  if (added) return held.filter(({ fingerprint }) => added.includes(fingerprint));
  const { managedFields = [] } = bundle.metadata;
  return managedFields.length > 0 && managedFields.every(({ manager }) => manager === FIELD_MANAGER)
    ? held
    : [];
}

/** For each file of the bundle: the CAs that belong in it, and those of ours that it holds and that no longer do. */
function contentOf(inputs: Resources, extra: string) {
  const added = new Set(addedTo(inputs.bundle).map(({ pem }) => pem));
  const file = (key: string, wanted: readonly PemCertificate[]) => {
    const text = secretValue(inputs.bundle, key);
    const stays = new Set(wanted.map(({ pem }) => pem));
    return {
      text,
      wanted,
      removed: certificatesIn(text).filter(({ pem }) => added.has(pem) && !stays.has(pem)),
    };
  };
  const roots = authoritiesIn(inputs).flatMap((authority) => rootsOf(inputs, authority));
  return {
    internal: file(INTERNAL_BUNDLE_KEY, roots),
    all: file(CA_BUNDLE_KEY, [...roots, ...certificatesIn(extra), ...publicRoots()]),
  };
}

/** Whether the bundle has a CA that is to go once nothing depends on it. */
export function hasRemovedCas(inputs: Resources): boolean {
  const extra = usersAuthorities(inputs);
  if (inputs.settings.mode === 'shared' || isOutcome(extra)) return false;
  return Object.values(contentOf(inputs, extra)).some(({ removed }) => removed.length > 0);
}

function revise({ servers, now }: Inputs, { text, wanted, removed }: ReturnType<typeof contentOf>['all']) {
  const dependants = servers
    .map(({ name, chain }) => ({ name, needs: chain ? neededFor(chain, removed, wanted) : removed }))
    .filter(({ needs }) => needs.length > 0);
  const dropped = removed.filter((authority) => !dependants.some(({ needs }) => needs.includes(authority)));
  return {
    text: reviseBundle(text, { wanted, dropped }, now),
    dependants: dependants.map(({ name }) => name),
  };
}

/** The Secret that replaces the pods' trust store. It has no owner: other services mount it too. */
export function planBundle(inputs: Inputs): BundleWork {
  const { bundle, parent, settings } = inputs;
  if (settings.mode === 'shared') return awaitBundle(inputs);
  const name = NAMES.bundle;
  const extra = usersAuthorities(inputs);
  if (isOutcome(extra)) return { name, outcome: extra };
  const added = addedTo(bundle);
  if (authoritiesIn(inputs).length === 0 && extra === '' && added.length === 0)
    return { name: bundle && name, outcome: done };

  const content = contentOf(inputs, extra);
  const internal = revise(inputs, content.internal);
  const all = revise(inputs, {
    ...content.all,
    wanted: [...certificatesIn(internal.text), ...content.all.wanted],
  });
  const trusted = certificatesIn(all.text);
  const ours = new Set([...added, ...content.all.wanted].map(({ fingerprint }) => fingerprint));
  const fingerprints = trusted.map(({ fingerprint }) => fingerprint).filter((each) => ours.has(each));
  const next = {
    ...bundle,
    metadata: mergeMetadata(bundle?.metadata, {
      ...refTo(parent, name),
      labels: { [name]: '' },
      annotations: { [ADDED]: fingerprints.join(' ') },
    }),
    data: {
      ...bundle?.data,
      ...secretData({ [INTERNAL_BUNDLE_KEY]: internal.text, [CA_BUNDLE_KEY]: all.text }),
    },
  };
  const dependants = [...internal.dependants, ...all.dependants];
  return {
    name,
    writes: [update(Secret, next, bundle)],
    outcome:
      dependants.length > 0
        ? ready('Ready', `a CA that was removed stays trusted for ${listSome(dependants)}`)
        : done,
    // The Route copies from it, and this pass has read the old one.
    ifChanged: waiting('Requested', `Secret ${name} has just changed`),
    wakeAt: new Date(Math.min(...trusted.map(({ expires }) => expires.getTime()))),
  };
}
