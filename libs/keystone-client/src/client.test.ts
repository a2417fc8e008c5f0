import { IdentityClient, identityClients } from './client';

const login = { url: 'http://keystone', user: 'admin', password: 'secret' };
const TOKEN = {
  status: 201,
  headers: { 'x-subject-token': 'token' },
  text: JSON.stringify({ token: { expires_at: '2999-01-01T00:00:00Z' } }),
};

test('a change is not sent if the Lease ends during the login before it', async () => {
  const term = new AbortController();
  const http = jest.fn(async () => {
    term.abort(new Error('the Lease is lost'));
    return TOKEN;
  });
  await expect(new IdentityClient(http, login).send('DELETE', '/users/1', undefined, term)).rejects.toThrow(
    'the Lease is lost',
  );
  expect(http.mock.calls.map(([{ method }]) => method)).toEqual(['POST']);
});

test("a refusal has Keystone's words, without the password that it quotes", async () => {
  const refused = { status: 400, text: JSON.stringify({ error: { message: "'tiny' is too short" } }) };
  const client = new IdentityClient(async ({ method }) => (method === 'POST' ? TOKEN : refused), login);
  await expect(client.send('PATCH', '/users/1', { user: { password: 'tiny' } })).rejects.toThrow(
    "Keystone answered 400: '[redacted]' is too short",
  );
});

test("a 404 for the token's own user, as after a restore, leads to a new login and not to an absence", async () => {
  const users = ['before', 'after'];
  const http = async ({ method, headers }) => {
    const id = method === 'POST' ? users.shift() : headers['x-auth-token'];
    const token = { expires_at: '2999-01-01T00:00:00Z', user: { id } };
    if (method === 'POST')
      return { ...TOKEN, headers: { 'x-subject-token': id }, text: JSON.stringify({ token }) };
    return id === 'before'
      ? { status: 404, text: '{"error":{"message":"Could not find user: before."}}' }
      : { status: 200, text: '{"service":{"id":"1"}}' };
  };
  expect(await new IdentityClient(http, login).get('services', '1')).toEqual({ id: '1' });
});

test('a client is kept while it is used, and forgotten afterwards', () => {
  jest.useFakeTimers();
  const clientFor = identityClients(undefined, 1000);
  const first = clientFor('cloud', login);
  const isKeptAfter = (ms) => {
    jest.advanceTimersByTime(ms);
    return clientFor('cloud', login) === first;
  };
  expect([999, 999, 1000].map(isKeptAfter)).toEqual([true, true, false]);
  jest.useRealTimers();
});

test("a refused administrator's login is repeated only after a change, or half an hour", async () => {
  jest.useFakeTimers();
  const http = jest.fn(async () => ({ status: 401, headers: {}, text: '' }));
  const client = new IdentityClient(http, login);
  const attemptsAfter = async (minutes, circumstances) => {
    jest.advanceTimersByTime(minutes * 60_000);
    await expect(client.connect(circumstances)).rejects.toThrow('refuses the password of admin');
    return http.mock.calls.length;
  };
  expect([
    await attemptsAfter(0, 'a'),
    await attemptsAfter(29, 'a'),
    await attemptsAfter(0, 'b'),
    await attemptsAfter(30, 'b'),
  ]).toEqual([1, 1, 2, 3]);
  jest.useRealTimers();
});

describe('a request that fails', () => {
  const FOUND = { status: 200, text: '{"service":{"id":"1"}}' };
  const answer = (status) => async () => ({ status, headers: {}, text: '' });
  const reset = () => Promise.reject(new Error('the connection was reset'));
  const working = async ({ url }) => (url.includes('/auth/') ? TOKEN : FOUND);

  test.each([
    ['429', answer(429)],
    ['500', answer(500)],
    ['a reset', reset],
  ])('with %s is repeated if it is a login or a read', async (_name, fail) => {
    const replies = [fail, working, fail, fail, working];
    const client = new IdentityClient((request) => replies.shift()(request), login);
    expect(await client.get('services', '1')).toEqual({ id: '1' });
    expect(replies).toEqual([]);
  });

  test.each([
    ['a read that keeps failing', 'GET', 503, 4],
    ['a read that is forbidden', 'GET', 403, 1],
    ['a change', 'POST', 503, 1],
  ])('is given up: %s', async (_name, method, status, attempts) => {
    const http = jest.fn(answer(status)).mockImplementationOnce(working);
    await expect(new IdentityClient(http, login).send(method, '/services')).rejects.toMatchObject({
      status,
      message: `Keystone answered ${status}`,
    });
    expect(http).toHaveBeenCalledTimes(1 + attempts);
  });

  test('after a long wait is not repeated', async () => {
    jest.useFakeTimers();
    const http = jest.fn(() => {
      jest.advanceTimersByTime(10_000);
      return Promise.reject(new Error('no answer'));
    });
    await expect(new IdentityClient(http, login).connect()).rejects.toThrow('no answer');
    expect(http).toHaveBeenCalledTimes(1);
    jest.useRealTimers();
  });
});

describe('a list', () => {
  const page = (ids, more = {}) => ({ users: ids.map((id) => ({ id })), ...more });
  const after = (id) => ({
    truncated: true,
    links: { next: `https://public.example.org/v3/users?marker=${id}` },
  });
  const clientWith = (pages) =>
    new IdentityClient(
      async ({ method, url }) =>
        method === 'POST'
          ? TOKEN
          : { status: 200, text: JSON.stringify(pages[url.replace('http://keystone/v3/users', '')]) },
      login,
    );

  test.each([
    ['is read page by page', { '?': page(['a'], after('a')), '?marker=a': page(['b']) }, ['a', 'b'], false],
    ['ends at an empty page', { '?': page(['a'], after('a')), '?marker=a': page([]) }, ['a'], false],
    ['is cut if there is no next page', { '?': page(['a'], { truncated: true }) }, ['a'], true],
    [
      'is cut if the next page is the same',
      { '?': page(['a'], after('a')), '?marker=a': page(['a'], after('a')) },
      ['a'],
      true,
    ],
  ])('%s', async (_name, pages, ids, isTruncated) => {
    expect(await clientWith(pages).listPart('users', {})).toEqual({ items: page(ids).users, isTruncated });
  });

  test('that is needed whole is never taken in part', async () => {
    await expect(clientWith({ '?': page(['a'], { truncated: true }) }).list('users', {})).rejects.toThrow(
      'list_limit',
    );
  });
});
