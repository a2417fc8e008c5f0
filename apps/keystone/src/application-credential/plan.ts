import { finalizersOf, isTerminating, Secret } from '@plinth/api-kubernetes';
import { done, ready, waiting } from '@plinth/conditions';
import { partOf, removeFinalizers, STEPS } from '@plinth/openstack';
import { inOrder, isRedundant, type Plan, type Step } from '@plinth/runtime';
import { type CatalogOptions, connectionSteps, isKeystoneGone, scheduled } from '../catalog/connect';
import type { Found, Inputs } from './gather';
import { isPendingWanted, planIssue } from './issue';
import { describeUse, retirePending, retireStored, usersOf } from './revoke';
import { isRecorded, type Stored } from './rotation';
import { adopt, PROTECTION } from './secrets';

export const CREDENTIAL_READY = 'KeystoneApplicationCredentialReady';
const DELETION_READY = 'DeletionReady';

/** The KeystoneAPI gets no finalizer, so a credential never holds up its deletion. */
const connection = ({ credential, link }: Inputs) =>
  inOrder(connectionSteps(credential, { ...link, api: undefined }));

const allSecrets = ({ secrets, pending }: Inputs) => [...secrets, ...(pending ? [pending] : [])];

const changesAnything = (steps: readonly Step[]) =>
  steps.some(({ writes = [], calls = [] }) => calls.length > 0 || !writes.every(isRedundant));

/** The current and the previous credential stay, as with the original, unless the previous one's Secret is deleted. */
function superseded({ credential }: Inputs, { stored: [current, previous, ...older] }: Found): Stored[] {
  if (!current || !isRecorded(credential, current)) return [];
  const isDeleted = ({ secret }: Stored) => isTerminating(secret);
  return [...(previous && isDeleted(previous) ? [previous] : []), ...older].filter(
    (stored) => !isDeleted(stored) || finalizersOf(stored.secret).includes(PROTECTION),
  );
}

function credentialSteps(inputs: Inputs, found: Found): Step[] {
  const { credential, pending } = inputs;
  const old = superseded(inputs, found);
  const unused = old.filter(({ secret }) => usersOf(inputs, secret).length === 0);
  const held = old.filter((stored) => !unused.includes(stored)).map(({ secret }) => secret);
  const kept = inputs.secrets.filter(
    (secret) => !isTerminating(secret) && !unused.some((each) => each.secret === secret),
  );
  return [
    { id: CREDENTIAL_READY, ...planIssue(inputs, found) },
    {
      ...partOf(CREDENTIAL_READY, 'secrets'),
      writes: kept.map((secret) => adopt(credential, secret)),
      outcome: held.length > 0 ? ready('Ready', describeUse(inputs, held)) : done,
    },
    ...(pending && !isPendingWanted(inputs, found) ? retirePending(CREDENTIAL_READY, pending, found) : []),
    ...unused.flatMap((stored) => retireStored(CREDENTIAL_READY, stored)),
  ];
}

export function plan(inputs: Inputs, options: CatalogOptions): Plan {
  const { link, now } = inputs;
  const own = link.catalog
    ? credentialSteps(inputs, link.catalog.found)
    : [{ id: CREDENTIAL_READY, needs: ['AdminServiceClientReady'], outcome: done }];
  // From an outdated list of Secrets it would issue twice, or revoke what a consumer has just taken.
  return {
    ...scheduled([...connection(inputs), ...own], link, now, options),
    irreversible: changesAnything(own),
  };
}

/** Nothing is revoked, and the Secrets can be deleted like any others. */
export const planOrphaning = (inputs: Inputs): Plan => ({
  steps: [
    {
      ...STEPS.finalizers,
      writes: removeFinalizers(Secret, allSecrets(inputs), [PROTECTION]),
      outcome: done,
    },
  ],
});

function teardownSteps(inputs: Inputs, found: Found): Step[] {
  const held = inputs.secrets.filter((secret) => usersOf(inputs, secret).length > 0);
  const outcome =
    held.length > 0
      ? waiting('Deleting', `deletion waits, since ${describeUse(inputs, held)}`, {
          remedy: 'give that service another way to log in, or delete it too',
        })
      : waiting('Deleting', 'the credentials are being revoked');
  return [
    { id: DELETION_READY, outcome },
    ...(inputs.pending ? retirePending(DELETION_READY, inputs.pending, found) : []),
    ...found.stored
      .filter(({ secret }) => !held.includes(secret))
      .flatMap((stored) => retireStored(DELETION_READY, stored)),
  ];
}

export function planTeardown(inputs: Inputs, options: CatalogOptions): Plan {
  const { link, now } = inputs;
  const isRevoked = (secret: Secret) => isTerminating(secret) && !finalizersOf(secret).includes(PROTECTION);
  if (isKeystoneGone(link) || allSecrets(inputs).every(isRevoked))
    return { ...planOrphaning(inputs), irreversible: true };
  const own = link.catalog ? teardownSteps(inputs, link.catalog.found) : [];
  return {
    ...scheduled([...connection(inputs), ...own], link, now, options),
    irreversible: changesAnything(own),
  };
}
