import { type KubeObject, Secret, secretValue } from '@plinth/api-kubernetes';
import { stateRef, type StateRef } from '@plinth/runtime';
import { certificatesIn, keyFingerprint } from '../pem';
import { authoritiesIn, isGenerated } from './authorities';
import { isMadeFor } from './children';
import type { SectionInputs } from './inputs';
import { isEnabled } from './section';
import { ROOT_CAS } from './tls-levels';

const refsOf = (...objects: (KubeObject | undefined)[]) =>
  objects.flatMap((object) => (object ? stateRef(object) : []));

function authorityState({ plane, secrets, issuers }: SectionInputs, name: string): StateRef[] {
  const secret = secrets.get(name);
  const issuer = issuers.get(name);
  // cert-manager fills the Secret with a new CA if the Certificate is restored first, so the key is named too.
  const keys = certificatesIn(secretValue(secret, 'tls.crt'))
    .slice(0, 1)
    .map((certificate) => ({ kind: 'CA', name: `${name} with the key ${keyFingerprint(certificate)}` }));
  // Ours would be made in the place of an Issuer that the user supplies.
  return [...refsOf(secret, issuer && !isMadeFor(plane, issuer) ? issuer : undefined), ...keys];
}

/** The service's object, which waits for state of its own, and the CAs and their bundle where this app keeps them. */
export function sectionState(inputs: SectionInputs): { present: StateRef[]; expected: StateRef[] } {
  const { profile, api, bundle, settings } = inputs;
  const service = isEnabled(inputs) ? [{ kind: profile.kind.kind, name: profile.name }] : [];
  if (!settings.keepsAuthorities) return { present: refsOf(api), expected: service };
  const authorities = authoritiesIn(inputs)
    .filter((authority) => isGenerated(inputs, authority))
    .map(({ issuer }) => ({ kind: Secret.kind, name: issuer }));
  return {
    present: [...refsOf(api, bundle), ...ROOT_CAS.flatMap((name) => authorityState(inputs, name))],
    expected: [...service, ...authorities],
  };
}
