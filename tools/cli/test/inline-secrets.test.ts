import { withoutInlineSecrets } from '../src/export/inline-secrets';
import { portable } from '../src/export/portable';
import { showPath } from '../src/paths';

const PEM = '-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----\n';
const object = (content, annotations = undefined) => ({
  apiVersion: 'v1',
  kind: 'Any',
  metadata: { name: 'a', annotations },
  ...content,
});
const route = (tls) => ({ nova: { apiOverride: { route: { spec: { tls } } } } });

test.each([
  [
    'spec.bmcCredentials.password',
    { bmcCredentials: { username: 'u', password: 'p' } },
    { bmcCredentials: { username: 'u' } },
  ],
  [
    'spec.nova.apiOverride.route.spec.tls.key',
    route({ certificate: 'c', key: 'k' }),
    route({ certificate: 'c' }),
  ],
  [
    'spec.interfaces[0].macsec.mka-cak',
    { interfaces: [{ macsec: { 'mka-cak': 'k' } }] },
    { interfaces: [{ macsec: {} }] },
  ],
  ['spec.baseImageUrl', { baseImageUrl: 'https://me:p@ss@a/b@c' }, { baseImageUrl: 'https://a/b@c' }],
  ['spec.files[a.pem]', { files: { 'a.pem': PEM, b: 'text' } }, { files: { b: 'text' } }],
  [
    'spec.customServiceConfig',
    {
      customServiceConfig:
        '[ldap]\nurl = ldap://a:389\npassword = p\n[database]\nconnection = mysql://u:p@db/a\npassword_expires_days = 9\n',
    },
    { customServiceConfig: '[ldap]\nurl = ldap://a:389\n[database]\npassword_expires_days = 9\n' },
  ],
])('the secret in %s is removed and named, and the rest stays', (field, spec, left) => {
  const { object: stripped, removed } = withoutInlineSecrets(object({ spec }));
  expect([stripped, removed.map(showPath)]).toEqual([object({ spec: left }), [field]]);
});

test('the names of Secrets and of their keys stay', () => {
  const spec = {
    secret: 's',
    passwordSecret: 's',
    passwordSelectors: { password: 'K' },
    tolerations: [{ key: 'k' }],
  };
  expect(withoutInlineSecrets(object({ spec }))).toEqual({ object: object({ spec }), removed: [] });
});

test('an annotation with a copy of the spec goes, whatever its name or age, and a stamp stays', () => {
  const spec = { bmcCredentials: { password: 'uid"' } };
  const kept = { 'plinth.internal/state': '{"uid":"1"}', note: 'text' };
  const annotations = {
    ...kept,
    'example.org/copy': JSON.stringify(spec),
    'kubectl.kubernetes.io/last-applied-configuration': 'an earlier password',
    'kapp.k14s.io/original': 'an earlier password',
  };
  expect(withoutInlineSecrets(portable(object({ spec }, annotations))).object.metadata.annotations).toEqual(
    kept,
  );
});

test('a claim is not tied to its volume', () => {
  const claim = {
    ...object(
      { spec: { volumeName: 'pv', volumeMode: 'Block' } },
      { 'pv.kubernetes.io/bind-completed': 'yes' },
    ),
    kind: 'PersistentVolumeClaim',
  };
  expect(portable(claim)).toEqual({ ...claim, metadata: { name: 'a' }, spec: { volumeMode: 'Block' } });
});
