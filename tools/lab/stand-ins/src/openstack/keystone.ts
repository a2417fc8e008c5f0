import { createServer, type RequestListener } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { createServer as createListener } from 'node:net';
import { text } from 'node:stream/consumers';
import { createSecureContext, type SecureContext } from 'node:tls';
import type { Lab } from '@plinth/lab';
import { SimulatedCloud } from './keystone-cloud';
import type { KeyPair } from './sign';

export { SimulatedCloud };

/** The first byte that a TLS client sends. */
const TLS_HANDSHAKE = 0x16;

/** Stands in for Keystone's REST API where there is no node: on loopback, with a cloud for each namespace in the Host header. */
export class SimulatedKeystone {
  /** `host:port`. */
  address = '';
  private readonly clouds = new Map<string, SimulatedCloud>();
  /** By namespace. */
  private readonly certificates = new Map<string, SecureContext>();

  /** It stops with the lab. */
  static async start(lab: Pick<Lab, 'onStop'>): Promise<SimulatedKeystone> {
    const keystone = new SimulatedKeystone();
    const answer: RequestListener = (request, response) => {
      const { method = '', url = '', headers } = request;
      void text(request).then(
        (body) => {
          const cloud = keystone.cloud(headers.host?.split('.')[1] ?? '');
          const [status, reply, token] = cloud.answer(
            method,
            new URL(url, 'http://simulated'),
            headers['x-auth-token']?.toString(),
            body && JSON.parse(body),
          );
          response
            .writeHead(status, {
              'content-type': 'application/json',
              ...(token && { 'x-subject-token': token }),
            })
            .end(reply && JSON.stringify(reply));
        },
        () => response.destroy(),
      );
    };
    const plain = createServer(answer);
    const secure = createTlsServer(
      { SNICallback: (host, use) => use(null, keystone.certificates.get(host.split('.')[1] ?? '')) },
      answer,
    );
    // All namespaces share one port, and only some have TLS.
    const server = createListener((socket) => {
      socket.unref().on('error', () => socket.destroy());
      socket.once('data', (first: Buffer) => {
        socket.pause().unshift(first);
        (first[0] === TLS_HANDSHAKE ? secure : plain).emit('connection', socket);
        process.nextTick(() => socket.resume());
      });
    });
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    const address = server.address();
    keystone.address = `127.0.0.1:${typeof address === 'object' && address ? address.port : 0}`;
    lab.onStop(() => void server.close());
    return keystone;
  }

  /** The value of `--resolve` that sends the keystone app here for these namespaces. */
  resolutions(namespaces: readonly string[]): string {
    return namespaces.map((namespace) => `keystone-internal.${namespace}.svc:5000=${this.address}`).join();
  }

  /** Answers by TLS for this namespace. */
  present(namespace: string, pair: Omit<KeyPair, 'ca.crt'>): void {
    this.certificates.set(namespace, createSecureContext({ cert: pair['tls.crt'], key: pair['tls.key'] }));
  }

  cloud(namespace: string): SimulatedCloud {
    const cloud = this.clouds.get(namespace) ?? new SimulatedCloud();
    this.clouds.set(namespace, cloud);
    return cloud;
  }

  /** What `keystone-manage bootstrap` does: it makes the administrator, or resets the password. */
  bootstrap(namespace: string, name: string, password: string): void {
    const cloud = this.cloud(namespace);
    const admin =
      cloud.all('users').find((user) => user.name === name) ??
      cloud.add('users', { name, domain_id: 'default' });
    if (admin.password !== password) cloud.change(admin, { password });
    if (cloud.all('roles').length === 0) cloud.add('roles', { name: 'admin' });
  }
}
