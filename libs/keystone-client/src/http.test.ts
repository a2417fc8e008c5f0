import { createServer } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import { createHttp, parseResolve } from './http';

test('a request goes where --resolve says under its own host name, and gives up at its deadline or signal', async () => {
  const server = createServer(
    ({ url, headers }, response) => url === '/answers' && response.end(headers.host),
  );
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const http = createHttp(parseResolve(`keystone.example.svc:5000=127.0.0.1:${server.address().port}`), 300);
  try {
    expect(
      (await http({ method: 'GET', url: 'http://keystone.example.svc:5000/answers', deadlineMs: 30_000 }))
        .text,
    ).toBe('keystone.example.svc:5000');
    await expect(http({ method: 'GET', url: 'http://keystone.example.svc:5000/hangs' })).rejects.toThrow(
      'no answer within 300 ms',
    );
    const term = new AbortController();
    server.once('request', () => term.abort(new Error('the Lease is lost')));
    await expect(
      http({
        method: 'GET',
        url: 'http://keystone.example.svc:5000/hangs',
        deadlineMs: 600_000,
        signal: term.signal,
      }),
    ).rejects.toThrow('the Lease is lost');
  } finally {
    server.close().closeAllConnections();
  }
  expect(() => parseResolve('keystone=localhost')).toThrow('name:port=host:port');
});

test('the deadline also ends a TLS handshake that the server never answers', async () => {
  const server = createTcpServer((socket) => socket.resume());
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `https://127.0.0.1:${server.address().port}/v3`;
  await expect(createHttp()({ method: 'GET', url, deadlineMs: 100 })).rejects.toThrow(
    'no answer within 100 ms',
  );
  await new Promise((resolve) => server.close(resolve));
}, 5000);
