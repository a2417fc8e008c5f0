/** What the controllers assume of Keystone's v3 API. The real one and the simulated one must both pass it. */
export async function expectKeystoneBehaviour(client) {
  const create = async (collection, fields) =>
    (await client.send('POST', `/${collection}`, { [collection.slice(0, -1)]: fields }))[
      collection.slice(0, -1)
    ];
  const ids = async (collection, query) => (await client.list(collection, query)).map(({ id }) => id);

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

  const [admin] = await ids('roles', { name: 'admin' });
  const grant = () => client.send('PUT', `/projects/${project.id}/users/${user.id}/roles/${admin}`);
  await grant().then(grant);
  expect(
    await client.query('role_assignments', { 'user.id': user.id, 'scope.project.id': project.id }),
  ).toMatchObject([{ role: { id: admin } }]);
}
