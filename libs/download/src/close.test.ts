import { once } from 'node:events';
import { createServer } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { Client } from 'undici';

test('a body is whole when its server closes the connection while the reader is behind', async () => {
  const size = 2 ** 16;
  const server = createServer((socket) =>
    socket.once('data', () =>
      socket.end(`HTTP/1.0 200 OK\r\ncontent-length: ${size}\r\n\r\n${'x'.repeat(size)}`),
    ),
  );
  const closed = once(server, 'connection').then(([socket]) => once(socket, 'close'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = new Client(`http://127.0.0.1:${server.address().port}`);
  const { body } = await client.request({ method: 'GET', path: '/' });
  await closed;
  expect(await buffer(body)).toHaveLength(size);
  await client.close();
  server.close();
});
