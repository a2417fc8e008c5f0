import { type KubeObject, Secret, secretValue } from '@plinth/api-kubernetes';
import { OpenStackVersion, PlacementApi } from '@plinth/api-placement';
import { certificatesIn, keyFingerprint } from '@plinth/openstack';
import { type DurableState, type StateRef, stateRef } from '@plinth/runtime';
import { authoritiesIn, isGenerated } from './authorities';
import { isMadeFor } from './children';
import type { Inputs } from './gather';
import { isEnabled, NAMES, ROOT_CAS } from './section';

const refsOf = (...objects: (KubeObject | undefined)[]) =>
  objects.flatMap((object) => (object ? stateRef(object) : []));

function authorityState({ parent, secrets, issuers }: Inputs, name: string): StateRef[] {
  const secret = secrets.get(name);
  const issuer = issuers.get(name);
  // cert-manager fills the Secret with a new CA if the Certificate is restored first, so the key is named too.
  const keys = certificatesIn(secretValue(secret, 'tls.crt'))
    .slice(0, 1)
    .map((certificate) => ({ kind: 'CA', name: `${name} with the key ${keyFingerprint(certificate)}` }));
  // Ours would be made in the place of an Issuer that the user supplies.
  return [...refsOf(secret, issuer && !isMadeFor(parent, issuer) ? issuer : undefined), ...keys];
}

/** The CAs and their bundle, the version, and the PlacementAPI, which waits for state of its own. */
export function durableState(inputs: Inputs): DurableState {
  const { plane, api, version, bundle, settings } = inputs;
  const service = isEnabled(plane) ? [{ kind: PlacementApi.kind, name: NAMES.api }] : [];
  // Velero's label stays for good, also on an object that has long been at work.
  const hasRun = plane.status?.containerImages !== undefined;
  if (settings.mode === 'shared') return { present: refsOf(api), expected: hasRun ? [] : service };

  const authorities = authoritiesIn(inputs)
    .filter((authority) => isGenerated(inputs, authority))
    .map(({ issuer }) => ({ kind: Secret.kind, name: issuer }));
  const expected = [...service, ...authorities, { kind: OpenStackVersion.kind, name: plane.metadata.name }];
  return {
    present: [...refsOf(api, version, bundle), ...ROOT_CAS.flatMap((name) => authorityState(inputs, name))],
    expected: hasRun ? [] : expected,
  };
}
