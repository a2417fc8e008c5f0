import { KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { nameOf } from '@plinth/api-kubernetes';
import { done, stalled, waiting } from '@plinth/conditions';
import {
  finalizersOfKind,
  type Entity,
  type IdentityClient,
  isOutcome,
  reportFailure,
  reportSteps,
  textsFor,
  type Work,
} from '@plinth/openstack';
import {
  type Call,
  type Controller,
  defineController,
  inOrder,
  type Plan,
  type StepResult,
} from '@plinth/runtime';
import { adminOf } from '../api/profile';
import {
  type CatalogOptions,
  CONNECTION_TEXTS,
  connectionSteps,
  isGoing,
  releaseApis,
  request,
  scheduled,
} from './connect';
import { awaitHolders } from './holders';
import { gather, type Inputs, type Registered, SERVICE_PROJECT } from './service-gather';

const [FINALIZER, ...EARLIER_FINALIZERS] = finalizersOfKind(KeystoneService);

const making = (calls: readonly Call[]): Work => ({
  calls,
  outcome: calls.length > 0 ? waiting('Requested', '') : done,
});

const entryRemoval = (client: IdentityClient, { id, name }: Entity): Call =>
  request(client, `delete the service ${String(name)}`, 'DELETE', `/services/${id}`);

function planEntry(
  { service: { spec }, twin }: Inputs,
  client: IdentityClient,
  { service, copies }: Registered,
): Work {
  // Two objects on one entry would undo each other's changes for ever.
  if (twin)
    return {
      outcome: stalled(
        'Conflict',
        `${nameOf(twin)} has the same serviceName and serviceType; change one, or delete it`,
      ),
    };
  const wanted = {
    type: spec.serviceType,
    name: spec.serviceName,
    enabled: spec.enabled,
    description: spec.serviceDescription ?? '',
  };
  if (!service)
    return making([
      request(client, `register the service ${wanted.name}`, 'POST', '/services', { service: wanted }),
    ]);
  const differs = Object.entries(wanted).some(([field, value]) => (service[field] ?? '') !== value);
  const change = request(client, `update the service ${wanted.name}`, 'PATCH', `/services/${service.id}`, {
    service: wanted,
  });
  // After a change of name, the namesakes are not its copies.
  return making(differs ? [change] : copies.map((copy) => entryRemoval(client, copy)));
}

/** Each pass makes what the ids at hand allow, and the next sees the new ones. */
function planUser(
  { service: { spec }, password }: Inputs,
  client: IdentityClient,
  { project, user, roles, passwordVersion }: Registered,
): Work {
  if (isOutcome(password)) return { outcome: password };
  const name = spec.serviceUser;
  const calls = roles
    .filter(({ role }) => !role)
    .map((role) =>
      request(client, `create the role ${role.name}`, 'POST', '/roles', { role: { name: role.name } }),
    );
  if (!project) {
    calls.push(
      request(client, `create the project ${SERVICE_PROJECT}`, 'POST', '/projects', {
        project: { name: SERVICE_PROJECT, domain_id: 'default' },
      }),
    );
  } else if (!user) {
    calls.push(
      request(client, `create the user ${name}`, 'POST', '/users', {
        user: { name, password, domain_id: 'default', default_project_id: project.id },
      }),
    );
  } else {
    if (user.enabled === false)
      calls.push(
        request(client, `enable the user ${name}`, 'PATCH', `/users/${user.id}`, { user: { enabled: true } }),
      );
    else if (passwordVersion === undefined)
      calls.push(
        request(client, `set the password of ${name}`, 'PATCH', `/users/${user.id}`, { user: { password } }),
      );
    for (const { role, name: roleName } of roles.filter(({ isAssigned }) => !isAssigned)) {
      if (role)
        calls.push(
          request(
            client,
            `give ${name} the role ${roleName}`,
            'PUT',
            `/projects/${project.id}/users/${user.id}/roles/${role.id}`,
          ),
        );
    }
  }
  return making(calls);
}

function plan(inputs: Inputs, options: CatalogOptions): Plan {
  const { service, link, now } = inputs;
  const work = (planner: typeof planEntry): Work =>
    link.catalog ? planner(inputs, link.catalog.client, link.catalog.found) : { outcome: done };
  const retirements = userRemovals(inputs, link.catalog?.found.formerUser);
  const needs = ['AdminServiceClientReady'];
  const steps = [
    ...inOrder(connectionSteps(service, link)),
    { id: 'KeystoneServiceOSServiceReady', needs, ...work(planEntry) },
    { id: 'KeystoneServiceOSUserReady', needs, ...work(planUser) },
    {
      id: 'KeystoneServiceOSUserReady/former',
      needs: ['KeystoneServiceOSUserReady'],
      ...making(retirements),
    },
  ];
  return { ...scheduled(steps, link, now, options), irreversible: retirements.length > 0 };
}

/** Deletes those of `users` that neither another Service nor the administrator is. */
function userRemovals({ others, link: { api, catalog } }: Inputs, ...users: (Entity | undefined)[]): Call[] {
  if (!api || !catalog) return [];
  const kept = [adminOf(api).user, ...others.map(({ spec }) => spec.serviceUser)].map((name) =>
    name.toLowerCase(),
  );
  return users.flatMap((user) =>
    user && !kept.includes(String(user.name).toLowerCase())
      ? request(catalog.client, `delete the user ${String(user.name)}`, 'DELETE', `/users/${user.id}`)
      : [],
  );
}

function removals(inputs: Inputs): Call[] {
  const { others, link } = inputs;
  if (!link.catalog) return [];
  const { user, formerUser, service } = link.catalog.found;
  const calls = userRemovals(inputs, user, formerUser);
  if (
    !service ||
    service.type === 'identity' ||
    others.some(({ status }) => status?.serviceID === service.id)
  )
    return calls;
  return [...calls, entryRemoval(link.catalog.client, service)];
}

function planTeardown(inputs: Inputs, options: CatalogOptions): Plan {
  const { service, endpoints, link, now } = inputs;
  const needsKeystone =
    !isGoing(link) && (link.catalog !== undefined || service.status?.serviceID !== undefined);
  const steps = [
    awaitHolders(KeystoneService, service, { kinds: [KeystoneEndpoint], objects: endpoints }),
    ...(needsKeystone ? connectionSteps(service, { ...link, api: undefined }) : []),
    { id: 'DeletionReady/catalog', calls: removals(inputs), outcome: done },
    { id: 'DeletionReady/release', writes: releaseApis(service, link), outcome: done },
  ];
  // A user goes only if no other Service, however new, shares it.
  return { ...scheduled(inOrder(steps), link, now, options), irreversible: true };
}

function report(inputs: Inputs, results: readonly StepResult[], now: Date): KeystoneService['status'] {
  const { service, twin, link } = inputs;
  const { serviceName, serviceUser } = service.spec;
  const found = link.catalog?.found;
  const foundId = found ? found.service?.id : service.status?.serviceID;
  const serviceID = twin && foundId === twin.status?.serviceID ? undefined : foundId;
  // A former user stays on record until it is gone, or nothing would find it again.
  const isSettled = found?.user !== undefined && userRemovals(inputs, found.formerUser).length === 0;
  const texts = new Map([
    ...CONNECTION_TEXTS,
    [
      'KeystoneServiceOSServiceReady',
      textsFor(
        'Keystone Service',
        'registration not started',
        'not yet ready',
        `${serviceName} - ${serviceID ?? ''} ready`,
        'error occured',
      ),
    ],
    [
      'KeystoneServiceOSUserReady',
      textsFor(
        'Keystone Service user',
        'registration not started',
        'not yet ready',
        `${serviceUser} ready`,
        'error occured',
      ),
    ],
  ]);
  return {
    ...reportSteps(service, results, texts, now),
    serviceID,
    serviceUser: isSettled ? serviceUser : service.status?.serviceUser,
    passwordVersion: found ? found.passwordVersion : service.status?.passwordVersion,
  };
}

export const serviceController = (options: CatalogOptions): Controller =>
  defineController({
    kind: KeystoneService,
    gather: (service, sources) => gather(service, sources, options),
    plan: (inputs) => plan(inputs, options),
    finalizer: {
      name: FINALIZER,
      aliases: EARLIER_FINALIZERS,
      plan: (inputs) => planTeardown(inputs, options),
    },
    report,
    reportFailure,
  });
