import { createSign, generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { NODE_ADDRESS } from '@plinth/lab-node';
import { signCertificate } from '@plinth/lab-stand-ins';

export const newKeys = () => generateKeyPairSync('rsa', { modulusLength: 2048 });
const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

/** A simulated OpenID Connect provider with one client, at which `ada` is always logged in. */
export async function startIdentityProvider(ca, { id, secret, redirectUri }) {
  const keys = newKeys();
  const nonces = new Map();
  const pair = signCertificate({ addresses: [NODE_ADDRESS] }, ca);
  const server = createServer({ cert: pair['tls.crt'], key: pair['tls.key'] }).listen(0, NODE_ADDRESS);
  await once(server, 'listening');
  const issuer = `https://${NODE_ADDRESS}:${server.address().port}`;

  function sign(claims, { privateKey } = keys) {
    const iat = Math.floor(Date.now() / 1000);
    const usual = { iss: issuer, aud: id, sub: '1815', preferred_username: 'ada', iat, exp: iat + 3600 };
    const content = `${encode({ alg: 'RS256', kid: 'one' })}.${encode({ ...usual, ...claims })}`;
    return `${content}.${createSign('sha256').update(content).sign(privateKey, 'base64url')}`;
  }

  const json = (body) => [200, { 'content-type': 'application/json' }, JSON.stringify(body)];
  const routes = {
    '/.well-known/openid-configuration': () =>
      json({
        issuer,
        authorization_endpoint: `${issuer}/auth`,
        token_endpoint: `${issuer}/token`,
        jwks_uri: `${issuer}/keys`,
        response_types_supported: ['code'],
      }),
    '/keys': () => json({ keys: [{ ...keys.publicKey.export({ format: 'jwk' }), kid: 'one' }] }),
    '/auth': (query) => {
      if (query.get('client_id') !== id || query.get('redirect_uri') !== redirectUri) return [400];
      const code = randomUUID();
      nonces.set(code, query.get('nonce'));
      return [
        302,
        { location: `${redirectUri}?${new URLSearchParams({ code, state: query.get('state') })}` },
      ];
    },
    '/token': async (_query, request) => {
      const code = new URLSearchParams(await text(request)).get('code');
      const nonce = nonces.get(code);
      if (request.headers.authorization !== `Basic ${btoa(`${id}:${secret}`)}` || !nonces.delete(code))
        return [401];
      return json({ token_type: 'Bearer', access_token: sign({}), id_token: sign({ nonce }) });
    },
  };
  server.on('request', async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, issuer);
    const [status, headers, body] = (await routes[pathname]?.(searchParams, request)) ?? [404];
    response.writeHead(status, headers).end(body);
  });
  return { issuer, sign, stop: () => server.close().closeAllConnections() };
}
