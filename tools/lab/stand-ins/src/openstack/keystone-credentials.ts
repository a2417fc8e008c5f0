// The simulated Keystone's application credentials.
import { isList, isRecord } from '@plinth/api-kubernetes';
import {
  at,
  type Entity,
  isSame,
  newId,
  refuse,
  type Reply,
  rolesOf,
  type Session,
  shown,
  type Store,
} from './keystone-entities';

export const CREDENTIALS = 'application_credentials';

const listAt = (value: unknown, key: string) => {
  const found = at(value, key);
  return isList(found) ? found : [];
};

function issue(store: Store, session: Session, user: string, fields: unknown): Reply {
  if (session.user !== user || !session.project || !isRecord(fields))
    return refuse(
      403,
      'You are not authorized to perform the requested action: identity:create_application_credential.',
    );
  if (listAt(fields, 'access_rules').some((rule) => !String(at(rule, 'path')).startsWith('/')))
    return refuse(400, 'Invalid input for field access_rules/0/path.');
  const roles: Entity[] = [];
  for (const name of listAt(fields, 'roles').map((role) => at(role, 'name'))) {
    const role = store.all('roles').find((known) => isSame(known.name, name));
    if (!role) return refuse(404, `Could not find role: ${String(name)}.`);
    if (!rolesOf(store, session).includes(role.id))
      return refuse(
        400,
        'Invalid application credential: Cannot create an application credential with unassigned role',
      );
    roles.push(role);
  }
  if (store.all(CREDENTIALS).some((other) => other.user_id === user && isSame(other.name, fields.name)))
    return refuse(409, 'Duplicate entry for the application credential.');
  const { expires_at: expiry, secret = newId() } = fields;
  const credential = store.add(CREDENTIALS, {
    ...fields,
    secret,
    roles,
    user_id: user,
    project_id: session.project,
    expires_at: typeof expiry === 'string' ? new Date(expiry).toISOString().replace('Z', '000') : null,
  });
  return [201, { application_credential: credential }];
}

export function answerForCredentials(
  store: Store,
  session: Session,
  method: string,
  url: URL,
  body: unknown,
): Reply {
  const [user = '', , id] = url.pathname.split('/').slice(3);
  if (method === 'POST') return issue(store, session, user, at(body, 'application_credential'));
  const own = store.all(CREDENTIALS).filter((credential) => credential.user_id === user);
  const name = url.searchParams.get('name');
  if (!id)
    return [
      200,
      { [CREDENTIALS]: own.filter((each) => name === null || isSame(each.name, name)).map(shown) },
    ];
  const credential = own.find((each) => each.id === id);
  if (!credential) return refuse(404, `Could not find Application Credential: ${id}.`);
  if (method === 'GET') return [200, { application_credential: shown(credential) }];
  store.remove(CREDENTIALS, id);
  return [204];
}
