import { rootCertificates } from 'node:tls';
import { certificatesIn, holdsCertificates, reviseBundle } from './pem';

const roots = certificatesIn(rootCertificates.join('\n')).toSorted((a, b) => a.expires - b.expires);
const early = roots[0];
const late = roots.at(-1);
const extendBundle = (text, wanted, now) => reviseBundle(text, { wanted, dropped: [] }, now);
const before = new Date(early.expires - 1000);

test('a bundle that has everything keeps its text, comments and line ends included', () => {
  const text = `# ours\n${early.pem}`.replaceAll('\n', '\r\n');
  expect(extendBundle(text, [early], before)).toBe(text);
});

test('a CA stays until it expires or is dropped, and a new one follows it', () => {
  expect(extendBundle(early.pem, [late], before)).toBe(early.pem + late.pem);
  expect(extendBundle(early.pem + late.pem, [early], early.expires)).toBe(late.pem);
  expect(reviseBundle(early.pem + late.pem, { wanted: [], dropped: [early] }, before)).toBe(late.pem);
});

test('a damaged certificate is noticed, and a key is never taken for one', () => {
  const damaged = early.pem.replace(/\n.{8}/, '\n');
  expect([late.pem, late.pem + damaged, 'words'].map(holdsCertificates)).toEqual([true, false, false]);
  expect(certificatesIn(late.pem.replaceAll('CERTIFICATE', 'PRIVATE KEY'))).toEqual([]);
});
