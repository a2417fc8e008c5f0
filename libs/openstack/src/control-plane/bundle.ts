import { annotationOf, mergeMetadata, Secret, secretData, secretValue } from '@plinth/api-kubernetes';
import { done, listSome, ready, type Result, waiting } from '@plinth/conditions';
import { beside, update, type Work } from '@plinth/runtime';
import { absent, invalidSecret } from '../outcomes';
import { certificatesIn, holdsCertificates, neededFor, type PemCertificate, reviseBundle } from '../pem';
import { CA_BUNDLE_KEY } from '../tls';
import { authoritiesIn, rootsOf } from './authorities';
import type { SectionInputs, SectionResources } from './inputs';
import { BUNDLE_NAME } from './tls-levels';

/** The issuers' CAs alone. */
export const INTERNAL_BUNDLE_KEY = 'internal-ca-bundle.pem';

/** On the bundle: the fingerprints of the CAs that this app has put there, and so may take out. */
const ADDED = 'plinth.internal/added-cas';

export interface BundleWork extends Work {
  /** Undefined where there is nothing to trust beyond the image's own roots. */
  readonly name: string | undefined;
  /** When the next CA in it expires. */
  readonly wakeAt?: Date;
}

/** The PEM text of the user's extra CAs. */
function usersAuthorities({ plane, secrets }: SectionResources): Result<string> {
  const name = plane.spec.tls?.caBundleSecretName;
  if (!name) return { value: '' };
  const secret = secrets.get(name);
  if (!secret) return { problem: absent(Secret, name, 'create it, or remove spec.tls.caBundleSecretName') };
  const values = Object.keys(secret.data ?? {})
    .sort()
    .map((key) => ({ key, text: secretValue(secret, key) ?? '' }));
  const bad = values.find(({ text }) => text !== '' && !holdsCertificates(text));
  return bad
    ? {
        problem: invalidSecret(
          name,
          `the key ${bad.key} of Secret ${name} does not hold certificates in PEM`,
        ),
      }
    : { value: values.map(({ text }) => text).join('\n') };
}

function awaitBundle(inputs: SectionInputs): BundleWork {
  const name = inputs.plane.status?.tls?.caBundleSecretName || undefined;
  if (inputs.bundle || (name === undefined && authoritiesIn(inputs).length === 0))
    return { name, outcome: done };
  const what = name === undefined ? 'set status.tls.caBundleSecretName' : `make Secret ${name}`;
  const awaited = name === undefined ? undefined : { kind: Secret.kind, name };
  return {
    name,
    outcome: waiting('WaitingForBundle', `waiting for the control plane's operator to ${what}`, { awaited }),
  };
}

/** The CAs that this app has put in the bundle. Without the annotation, those are all or none, by who has written it. */
function addedTo({ bundle, profile }: SectionResources): PemCertificate[] {
  if (!bundle) return [];
  const held = certificatesIn(secretValue(bundle, CA_BUNDLE_KEY));
  const added = annotationOf(bundle, ADDED)?.split(' ');
  if (added) return held.filter(({ fingerprint }) => added.includes(fingerprint));
  const { managedFields = [] } = bundle.metadata;
  return managedFields.length > 0 &&
    managedFields.every(({ manager }) => manager === `plinth-${profile.name}`)
    ? held
    : [];
}

/** For each file of the bundle: the CAs that belong in it, and those of ours that it holds and that no longer do. */
function contentOf(inputs: SectionResources, extra: string) {
  const added = new Set(addedTo(inputs).map(({ pem }) => pem));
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
    all: file(CA_BUNDLE_KEY, [
      ...roots,
      ...certificatesIn(extra),
      ...inputs.publicRoots.flatMap((pem) => certificatesIn(pem)),
    ]),
  };
}

/** Whether the bundle has a CA that is to go once nothing depends on it. */
export function hasRemovedCas(inputs: SectionResources): boolean {
  const { value: extra } = usersAuthorities(inputs);
  if (!inputs.settings.keepsAuthorities || extra === undefined) return false;
  return Object.values(contentOf(inputs, extra)).some(({ removed }) => removed.length > 0);
}

function revise(
  { servers, now }: SectionInputs,
  { text, wanted, removed }: ReturnType<typeof contentOf>['all'],
) {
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
export function planBundle(inputs: SectionInputs): BundleWork {
  const { bundle, plane, settings } = inputs;
  if (!settings.keepsAuthorities) return awaitBundle(inputs);
  const name = BUNDLE_NAME;
  const { value: extra, problem } = usersAuthorities(inputs);
  if (problem) return { name, outcome: problem };
  const added = addedTo(inputs);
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
      ...beside(plane, name),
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
    ifChanged: waiting('InProgress', `Secret ${name} has just changed`),
    wakeAt: new Date(Math.min(...trusted.map(({ expires }) => expires.getTime()))),
  };
}
