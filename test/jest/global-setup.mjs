import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { build } from 'esbuild';
import { BUNDLE_OPTIONS, bundleOf, CACHE, prebundle } from './prebundle.mjs';

/** Jest does not resolve the workspace's aliases here, so the pool is bundled. */
async function loadPool() {
  const outfile = join(CACHE, `control-plane-pool-${process.pid}.cjs`);
  await build({
    ...BUNDLE_OPTIONS,
    entryPoints: [join(import.meta.dirname, 'control-plane-pool.ts')],
    alias: { '@kubernetes/client-node': bundleOf('@kubernetes/client-node') },
    outfile,
  });
  const { pool } = createRequire(import.meta.url)(outfile);
  rmSync(outfile);
  return pool;
}

/** Nothing is loaded or started until a test file asks for a control plane. */
export default async function setUp() {
  await prebundle();
  let pool;
  const server = createServer(async (socket) => {
    // A borrower that was killed resets its connection, which the pool sees as a close.
    socket.on('error', () => undefined);
    await (await (pool ??= loadPool())).lend(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  process.env.PLINTH_POOL_PORT = server.address().port;
  globalThis.stopControlPlanePool = async () => {
    server.close();
    await (await pool)?.stop();
  };
}
