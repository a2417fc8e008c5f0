import { fastify } from 'fastify';
import type { Registry } from 'prom-client';

export interface ServerOptions {
  readonly host: string;
  readonly port: number;
  readonly registry: Registry;
  /** Why the app is not ready. Empty when it is. */
  readonly problems: () => readonly string[];
}

/** Serves `/healthz`, `/readyz` and `/metrics`. */
export async function serve({ host, port, registry, problems }: ServerOptions) {
  const server = fastify({ forceCloseConnections: true });
  // Liveness ignores the API server: restarting us would not bring it back.
  server.get('/healthz', () => 'ok\n');
  server.get('/readyz', (_request, reply) => {
    const found = problems();
    return reply.code(found.length > 0 ? 503 : 200).send(`${found.join('\n') || 'ok'}\n`);
  });
  server.get('/metrics', async (_request, reply) =>
    reply.type(registry.contentType).send(await registry.metrics()),
  );
  const url = await server.listen({ host, port });
  return { url, close: () => server.close() };
}
