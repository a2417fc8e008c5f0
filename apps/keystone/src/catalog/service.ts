import { KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { done } from '@plinth/conditions';
import { finalizersOfKind, partOf, reportFailure, reportSteps, STEPS, textsFor } from '@plinth/openstack';
import {
  type Call,
  type Controller,
  defineController,
  hasCode,
  inOrder,
  type Plan,
  type StepResult,
} from '@plinth/runtime';
import {
  type CatalogOptions,
  CONNECTION_TEXTS,
  connectionSteps,
  isKeystoneGone,
  removeApiFinalizers,
  scheduled,
  sendCall,
} from './connect';
import { entryStatus, entryTeardown, planEntry } from './entry';
import { awaitHolders } from './holders';
import { Logins } from './logins';
import { gather, type Inputs } from './service-gather';
import {
  planExemptions,
  PURPOSES,
  removesUser,
  USER_READY,
  userStatus,
  userSteps,
  userTeardown,
} from './user';
import type { FoundUser } from './user-gather';

const [FINALIZER, ...EARLIER_FINALIZERS] = finalizersOfKind(KeystoneService);

function plan(inputs: Inputs, options: CatalogOptions): Plan {
  const { service, link, now } = inputs;
  const steps = [
    ...inOrder([...connectionSteps(service, link), ...userSteps(inputs)]),
    { id: 'KeystoneServiceOSServiceReady', needs: ['AdminServiceClientReady'], ...planEntry(inputs) },
    {
      ...partOf('AdminServiceClientReady', 'exemptions'),
      needs: ['AdminServiceClientReady'],
      ...planExemptions(link.catalog?.found.admin),
    },
  ];
  return { ...scheduled(steps, link, now, options), irreversible: removesUser(steps) };
}

function planTeardown(inputs: Inputs, options: CatalogOptions): Plan {
  const { service, endpoints, link, now } = inputs;
  const needsKeystone =
    !isKeystoneGone(link) && (link.catalog !== undefined || service.status?.serviceID !== undefined);
  const steps = [
    awaitHolders(KeystoneService, service, { kinds: [KeystoneEndpoint], objects: endpoints }),
    ...(needsKeystone ? connectionSteps(service, { ...link, api: undefined }) : []),
    {
      ...partOf('DeletionReady', 'catalog'),
      calls: [...userTeardown(inputs), ...entryTeardown(inputs)],
      outcome: done,
    },
    { ...STEPS.finalizers, writes: removeApiFinalizers(service, link), outcome: done },
  ];
  // A user is deleted only if no other Service shares it, so the list of Services must be current.
  return { ...scheduled(inOrder(steps), link, now, options), irreversible: true };
}

/** The user and the entry keep their marks, and the Endpoints wait for the next KeystoneService. */
const planOrphaning = ({ service, link }: Inputs): Plan => ({
  steps: inOrder([
    awaitHolders(KeystoneService, service, { kinds: [KeystoneEndpoint], objects: [] }),
    { ...STEPS.finalizers, writes: removeApiFinalizers(service, link), outcome: done },
  ]),
});

function report(inputs: Inputs, results: readonly StepResult[], now: Date): KeystoneService['status'] {
  const { service } = inputs;
  const { serviceName, serviceUser } = service.spec;
  const entry = entryStatus(inputs);
  const texts = new Map([
    ...CONNECTION_TEXTS,
    [
      'KeystoneServiceOSServiceReady',
      textsFor(
        'Keystone Service',
        'registration not started',
        'not yet ready',
        `${serviceName} - ${entry.serviceID ?? ''} ready`,
        'error occured',
      ),
    ],
    [
      USER_READY,
      textsFor(
        'Keystone Service user',
        'registration not started',
        'not yet ready',
        `${serviceUser} ready`,
        'error occured',
      ),
    ],
  ]);
  return { ...reportSteps(service, results, texts, now), ...entry, ...userStatus(inputs, results) };
}

/** Sends a call, and tells `logins` what it shows about the user. */
async function recordingLogins(
  { purpose, path }: Call,
  found: FoundUser | undefined,
  logins: Logins,
  send: () => Promise<void>,
): Promise<void> {
  const version = purpose === PURPOSES.setPassword ? found?.login?.version : undefined;
  if (version) logins.expire(version);
  try {
    await send();
  } catch (error) {
    if (purpose !== PURPOSES.mark || !hasCode(error, 403)) throw error;
    logins.readOnlyUsers.set(path.replace('/users/', ''), true);
  }
  if (version) logins.noteSet(version);
}

export function serviceController(options: CatalogOptions): Controller {
  // A successful login counts for half the interval, so each check logs in again and the passes in between do not.
  const logins = new Logins(options.checkMs / 2);
  return defineController({
    kind: KeystoneService,
    gather: (service, sources) => gather(service, sources, options, logins),
    plan: (inputs) => plan(inputs, options),
    send: (call, { link }, guard) =>
      recordingLogins(call, link.catalog?.found, logins, () => sendCall(call, link, options, guard)),
    marker: () => ({}),
    additions: { status: ['refusedPasswordVersion', 'formerUsers', 'unmanagedIDs'] },
    finalizer: {
      name: FINALIZER,
      aliases: EARLIER_FINALIZERS,
      plan: (inputs) => planTeardown(inputs, options),
      planOrphaning,
    },
    report,
    reportFailure,
  });
}
