/** The real Keystone needs this configuration for the test below, and the simulated one `POLICY`. */
export const SECURITY_COMPLIANCE =
  '[security_compliance]\nlockout_failure_attempts = 3\npassword_regex = ^.{3,}\n';
export const POLICY = { lockoutFailureAttempts: 3, passwordRegex: /^.{3,}/ };

/** What the controllers assume of Keystone's v3 API. The real one and the simulated one must both pass it. */
export async function expectKeystoneBehaviour(client) {
  const create = async (collection, fields) =>
    (await client.send('POST', `/${collection}`, { [collection.slice(0, -1)]: fields }))[
      collection.slice(0, -1)
    ];
  const ids = async (collection, query) => (await client.list(collection, query)).map(({ id }) => id);
  const change = (collection, id, fields) =>
    client.send('PATCH', `/${collection}/${id}`, { [collection.slice(0, -1)]: fields });
  async function expectMarksKept(collection, id, otherChange) {
    await change(collection, id, { plinth_namespace: 'north', plinth_origin: 'created' });
    await change(collection, id, { plinth_namespace: '' });
    await change(collection, id, otherChange);
    expect((await client.list(collection, {})).find((entity) => entity.id === id)).toMatchObject({
      plinth_namespace: '',
      plinth_origin: 'created',
      ...otherChange,
    });
  }

  const service = await create('services', { type: 'probe', name: 'probe', enabled: true, description: '' });
  await create('services', { type: 'probe', name: 'other', enabled: true });
  expect(await ids('services', { type: 'probe', name: 'probe' })).toEqual([service.id]);
  await client.send('PATCH', `/services/${service.id}`, { service: { name: 'renamed', enabled: false } });
  expect(await client.get('services', service.id)).toMatchObject({
    name: 'renamed',
    enabled: false,
    type: 'probe',
  });

  const endpoint = await create('endpoints', {
    service_id: service.id,
    region_id: 'regionOne',
    interface: 'public',
    url: 'http://a.example.org',
  });
  expect(await client.list('endpoints', { service_id: service.id, region_id: 'regionOne' })).toMatchObject([
    { id: endpoint.id, interface: 'public', enabled: true },
  ]);
  expect(await ids('endpoints', { service_id: service.id, region_id: 'elsewhere' })).toEqual([]);
  expect([
    await ids('services', { type: 'PROBE', name: 'renamed' }),
    await ids('services', { type: 'probe', name: 'Renamed' }),
    await ids('endpoints', { service_id: service.id, region_id: 'REGIONONE' }),
  ]).toEqual([[service.id], [], [endpoint.id]]);
  const inSouth = { service_id: service.id, interface: 'public', url: 'http://south.example.org' };
  await expect(create('endpoints', { ...inSouth, region_id: 'south' })).rejects.toMatchObject({
    status: 400,
  });
  expect(await create('endpoints', { ...inSouth, region: 'south' })).toMatchObject({ region_id: 'south' });
  await expectMarksKept('services', service.id, { description: 'changed' });
  await expectMarksKept('endpoints', endpoint.id, { url: 'http://b.example.org' });
  await client.send('DELETE', `/services/${service.id}`);
  expect([await client.get('services', service.id), await client.get('endpoints', endpoint.id)]).toEqual([
    undefined,
    undefined,
  ]);
  expect(await client.send('DELETE', `/services/${service.id}`)).toBeUndefined();

  const project = await create('projects', { name: 'probe', domain_id: 'default' });
  const user = await create('users', { name: 'probe', domain_id: 'default', password: 'one' });
  await expect(create('users', { name: 'probe', domain_id: 'default' })).rejects.toMatchObject({
    status: 409,
  });
  expect(await client.list('users', { name: 'probe', domain_id: 'default' })).toEqual([
    expect.not.objectContaining({ password: 'one' }),
  ]);
  await client.send('PATCH', `/users/${user.id}`, { user: { password: 'two' } });
  expect([await client.accepts(user.id, 'one'), await client.accepts(user.id, 'two')]).toEqual([false, true]);

  for (const name of ['Probe', 'próbe', 'probe ']) {
    expect(await ids('users', { name, domain_id: 'default' })).toEqual([user.id]);
    await expect(create('users', { name, domain_id: 'default' })).rejects.toMatchObject({ status: 409 });
  }
  expect(await create('users', { name: ' padded ', domain_id: 'default', plinth_object: 'a' })).toMatchObject(
    {
      name: 'padded',
      plinth_object: 'a',
    },
  );
  await expectMarksKept('users', user.id, { enabled: false });
  expect(await client.accepts(user.id, 'two')).toBe(false);
  await change('users', user.id, { enabled: true });

  await expect(change('users', user.id, { password: 'zq' })).rejects.toMatchObject({
    status: 400,
    message: expect.stringContaining('does not match the requirements'),
  });
  const logsInAfter = async (failures) => {
    for (let count = 0; count < failures; count++) await client.accepts(user.id, 'wrong');
    return client.accepts(user.id, 'two');
  };
  expect([await logsInAfter(2), await logsInAfter(2), await logsInAfter(3)]).toEqual([true, true, false]);
  await change('users', user.id, { password: 'three' });
  expect(await client.accepts(user.id, 'three')).toBe(true);

  const [admin] = await ids('roles', { name: 'admin' });
  const grant = () => client.send('PUT', `/projects/${project.id}/users/${user.id}/roles/${admin}`);
  await grant().then(grant);
  expect(
    await client.query('role_assignments', { 'user.id': user.id, 'scope.project.id': project.id }),
  ).toMatchObject([{ role: { id: admin } }]);

  await change('users', user.id, { options: { ignore_lockout_failure_attempts: true } });
  await change('users', user.id, { password: 'two', options: { ignore_password_expiry: true } });
  expect([(await client.get('users', user.id)).options, await logsInAfter(4)]).toEqual([
    { ignore_lockout_failure_attempts: true, ignore_password_expiry: true },
    true,
  ]);

  await create('roles', { name: 'unassigned' });
  await expectCredentialBehaviour(client, user);
}

/** `user` has the password `two`, and the role `admin` in the project `probe`. */
async function expectCredentialBehaviour(admin, user) {
  const path = `users/${user.id}/application_credentials`;
  const owner = admin.as({ user: 'probe', password: 'two', project: 'probe' });
  const usual = {
    secret: 'chosen-by-us',
    roles: [{ name: 'admin' }],
    expires_at: '2999-01-02T03:04:05.000Z',
  };
  const issue = (name, more, client = owner) =>
    client.send('POST', `/${path}`, { application_credential: { name, ...usual, ...more } }).then(
      (reply) => reply.application_credential.id,
      (error) => error.status,
    );
  const logsIn = async (id, secret = usual.secret) =>
    (await admin.credentialRefusal(id, secret)) === undefined;

  const [first, second] = [await issue('first'), await issue('second')];
  expect([
    await issue('first'),
    await issue('other', {}, admin),
    await issue('other', {}, admin.as({ user: 'probe', password: 'two', project: 'absent' })),
    await issue('other', { roles: [{ name: 'absent' }] }),
    await issue('other', { roles: [{ name: 'unassigned' }] }),
    await issue('other', { access_rules: [{ service: 'probe', method: 'GET', path: 'relative' }] }),
  ]).toEqual([409, 403, 401, 404, 400, 400]);
  expect(await admin.list(path, { name: 'first' })).toEqual([expect.objectContaining({ id: first })]);
  const shown = await admin.get(path, first);
  expect([shown.user_id, shown.expires_at, shown.secret]).toEqual([
    user.id,
    '2999-01-02T03:04:05.000000',
    undefined,
  ]);

  const change = (fields) => admin.send('PATCH', `/users/${user.id}`, { user: fields });
  await admin.send('DELETE', `/${path}/${second}`);
  expect([
    await logsIn(first),
    await logsIn(first, 'wrong'),
    await logsIn(second),
    await admin.get(path, second),
  ]).toEqual([true, false, false, undefined]);
  await change({ enabled: false });
  expect(await logsIn(first)).toBe(false);
  await change({ enabled: true });
  expect(await logsIn(first)).toBe(true);
}
