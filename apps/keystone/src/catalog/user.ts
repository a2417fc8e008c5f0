import type { KeystoneService } from '@plinth/api-keystone';
import { done, findCondition, listSome, type Outcome, ready, stalled, waiting } from '@plinth/conditions';
import type { Entity } from '@plinth/keystone-client';
import { partOf } from '@plinth/openstack';
import type { Call, Step, StepResult, Work } from '@plinth/runtime';
import { exemptionsFor } from './compliance';
import { making, request } from './connect';
import {
  ADOPT_USER,
  isForeign,
  isOurs,
  isSameName,
  listedIn,
  markOf,
  namespaceOf,
  NO_OWNER,
  originOf,
} from './ownership';
import type { Inputs } from './service-gather';
import { belongsTo, type FoundUser, recordedUsers, REMOVE_USERS, SERVICE_PROJECT } from './user-gather';

export const USER_READY = 'KeystoneServiceOSUserReady';

const USER_STEPS = {
  ownership: partOf(USER_READY, 'ownership'),
  exemptions: partOf(USER_READY, 'exemptions'),
  password: partOf(USER_READY, 'password'),
  former: partOf(USER_READY, 'former'),
};

/** The calls whose results the record of logins has to know. A mark is a change that a read-only user can do without. */
export const PURPOSES = { mark: 'mark', setPassword: 'set-password' };

const change = (description: string, { id }: Entity, user: object) =>
  request(description, 'PATCH', `/users/${id}`, { user });

/** Whether the stored status says that this user was kept for this spec. The original's has no generation. */
function wasKept({ metadata, spec, status = {} }: KeystoneService, user: Entity): boolean {
  const { observedGeneration = metadata.generation, passwordVersion = `${user.id}/` } = status;
  const condition = findCondition(status.conditions, USER_READY);
  return (
    condition?.status === 'True' &&
    condition.message?.startsWith(`Keystone Service user ${spec.serviceUser} ready`) === true &&
    observedGeneration === metadata.generation &&
    passwordVersion.startsWith(`${user.id}/`)
  );
}

/** Ready once the user is ours to change, or ours to make. */
function planOwnership({ service, administrator }: Inputs, { user, login, isReadOnly }: FoundUser): Work {
  if (administrator) return { outcome: administrator };
  if (!user || namespaceOf(user) === service.metadata.namespace) return { outcome: done };
  const name = String(user.name);
  if (isForeign(service, user)) {
    const message = `the user ${name} belongs to the namespace ${namespaceOf(user) ?? ''}`;
    return {
      outcome: stalled('UserTaken', message, {
        remedy: 'use another serviceUser',
        field: 'spec.serviceUser',
      }),
    };
  }
  const isAsked = listedIn(service, ADOPT_USER).some((asked) => isSameName(asked, name));
  if (isOurs(service, user) || isAsked || wasKept(service, user) || login?.isAccepted) {
    const mark = markOf(service, isOurs(service, user) ? originOf(user) : 'adopted');
    const call = change(`mark the user ${name}`, user, { ...mark, ...exemptionsFor(user) });
    return { calls: isReadOnly ? [] : [{ ...call, purpose: PURPOSES.mark }], outcome: done };
  }
  const cause = user.enabled === false ? 'is disabled' : "does not log in with the Secret's password";
  return {
    outcome: stalled('UserTaken', `the user ${name} exists, was not made for this namespace, and ${cause}`, {
      remedy: `correct serviceUser or the Secret, or annotate this object with ${ADOPT_USER}=${name} to give that user the password and the roles admin and service`,
      field: 'spec.serviceUser',
    }),
  };
}

/** Frees a user from the rules that would lock it out or let it expire. */
export function planExemptions(user: Entity | undefined): Work {
  const fields = exemptionsFor(user);
  if (!user || !fields.options) return { outcome: done };
  const call = change(`exempt the user ${String(user.name)} from lockout and expiry`, user, fields);
  return { calls: [{ ...call, purpose: PURPOSES.mark }], outcome: done };
}

/** Setting a password revokes the user's tokens, so it is done only once a login has failed. */
function planPassword({ service, password }: Inputs, { user, login }: FoundUser): Work {
  if (password.problem) return { outcome: password.problem };
  const name = service.spec.serviceUser;
  if (user?.enabled === false) return making([change(`enable the user ${name}`, user, { enabled: true })]);
  if (!user || !login || login.isAccepted) return { outcome: done };
  if (login.refusalOnceSet !== undefined) {
    const cause = `${name} does not log in with the password that was just set: ${login.refusalOnceSet}`;
    return { outcome: stalled('LoginRefused', cause, { remedy: "correct the user's options in Keystone" }) };
  }
  const call = change(`set the password of ${name}`, user, { password: password.value });
  const message = `The user ${name} no longer logged in with the Secret's password, which was set again`;
  return {
    calls: [{ ...call, purpose: PURPOSES.setPassword }],
    outcome: waiting('CheckingLogin', `${name} has yet to log in with the password that was set`),
    notice:
      login.version === service.status?.passwordVersion
        ? { type: 'Warning', reason: 'PasswordRestored', message }
        : undefined,
  };
}

/** Each pass makes what the ids at hand allow, and the next sees the new ones. */
function creations({ service, password }: Inputs, { project, user, roles }: FoundUser): Call[] {
  const name = service.spec.serviceUser;
  const create = (kind: string, fields: { name: string } & Record<string, unknown>) =>
    request(`create the ${kind} ${fields.name}`, 'POST', `/${kind}s`, { [kind]: fields });
  const newRoles = roles.filter(({ role }) => !role).map((role) => create('role', { name: role.name }));
  if (!project) return [...newRoles, create('project', { name: SERVICE_PROJECT, domain_id: 'default' })];
  if (!user) {
    const fields = { name, password: password.value, domain_id: 'default', default_project_id: project.id };
    return [...newRoles, create('user', { ...fields, ...exemptionsFor(), ...markOf(service, 'created') })];
  }
  const grants = roles.flatMap(({ role, name: roleName, isAssigned }) =>
    role && !isAssigned
      ? request(
          `give ${name} the role ${roleName}`,
          'PUT',
          `/projects/${project.id}/users/${user.id}/roles/${role.id}`,
        )
      : [],
  );
  return [...newRoles, ...grants];
}

/** Deletes those of `users` that we created, and takes the mark off the rest, unless another Service has them too. */
function removals({ others, adminUser }: Inputs, users: readonly Entity[]): Call[] {
  const kept = [adminUser, ...others.flatMap((other) => [other.spec.serviceUser, ...recordedUsers(other)])];
  return users
    .filter((user) => !kept.some((name) => isSameName(name, user.name)))
    .map((user) =>
      originOf(user) === 'created'
        ? request(`delete the user ${String(user.name)}`, 'DELETE', `/users/${user.id}`)
        : change(`take the mark off the user ${String(user.name)}`, user, NO_OWNER),
    );
}

const isLetGo = (service: KeystoneService, user: Entity) =>
  listedIn(service, REMOVE_USERS).some((name) => isSameName(name, user.name));

function keeping(users: readonly Entity[]): Outcome {
  const names = users.map(({ name }) => String(name));
  if (names.length === 0) return done;
  return ready('Ready', `former users stay: ${listSome(names)}`, {
    remedy: `to let them go, annotate this object with ${REMOVE_USERS}=${names.join()}`,
  });
}

function planFormerUsers(inputs: Inputs, { formerUsers }: FoundUser): Work {
  const going = formerUsers.filter((user) => isLetGo(inputs.service, user));
  return making(removals(inputs, going), keeping(formerUsers.filter((user) => !going.includes(user))));
}

/** The steps that keep the user, each of which needs the one before it. */
export function userSteps(inputs: Inputs): Step[] {
  const { catalog } = inputs.link;
  if (!catalog) return [{ id: USER_READY, outcome: done }];
  const { found } = catalog;
  const { password } = inputs;
  const ownership = planOwnership(inputs, found);
  // A user gets its exemptions with the mark.
  const isMarked = found.user && namespaceOf(found.user) === inputs.service.metadata.namespace;
  // Without a password it is not known whether the user would have logged in.
  const isUndecided = password.problem && ownership.outcome.kind !== 'ready' && !inputs.administrator;
  return [
    { ...USER_STEPS.ownership, ...(isUndecided ? { outcome: password.problem } : ownership) },
    // Before the password, which would otherwise expire as it is set.
    { ...USER_STEPS.exemptions, ...planExemptions(isMarked && !found.isReadOnly ? found.user : undefined) },
    { ...USER_STEPS.password, ...planPassword(inputs, found) },
    { id: USER_READY, ...making(creations(inputs, found)) },
    { ...USER_STEPS.former, ...planFormerUsers(inputs, found) },
  ];
}

export const removesUser = (steps: readonly Step[]): boolean =>
  steps.some(({ id, calls = [] }) => id === USER_STEPS.former.id && calls.length > 0);

export function userTeardown(inputs: Inputs): Call[] {
  if (!inputs.link.catalog) return [];
  const { found } = inputs.link.catalog;
  const current = found.user && belongsTo(inputs.service, found.user) ? [found.user] : [];
  return removals(inputs, [...current, ...found.formerUsers]);
}

export function userStatus({ service, link, password }: Inputs, results: readonly StepResult[]) {
  const { serviceUser, formerUsers, passwordVersion, refusedPasswordVersion } = service.status ?? {};
  if (!link.catalog) return { serviceUser, formerUsers, passwordVersion, refusedPasswordVersion };
  const { user, login, formerUsers: found } = link.catalog.found;
  const result = (id: string) => results.find(({ step }) => step.id === id);
  const isKept =
    user !== undefined && !password.problem && result(USER_STEPS.ownership.id)?.outcome?.kind === 'ready';
  const haveGone = result(USER_STEPS.former.id)?.outcome?.kind === 'ready';
  const names = found
    .filter((former) => !(haveGone && isLetGo(service, former)))
    .map(({ name }) => String(name));
  const isRefused =
    login?.isAccepted === false &&
    login.refusalOnceSet === undefined &&
    !result(USER_STEPS.password.id)?.changed;
  return {
    serviceUser: isKept ? service.spec.serviceUser : serviceUser,
    formerUsers: names.length > 0 ? names.sort() : undefined,
    passwordVersion: login?.isAccepted ? login.version : undefined,
    refusedPasswordVersion: login ? (isRefused ? login.version : undefined) : refusedPasswordVersion,
  };
}
