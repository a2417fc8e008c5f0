import { certificatesIn, extendBundle, holdsCertificates, publicRoots } from './pem';

const roots = publicRoots().toSorted((a, b) => a.expires - b.expires);
const [early, late] = [roots[0], roots.at(-1)];
const before = new Date(early.expires - 1000);

test('a bundle that has everything keeps its text, comments and line ends included', () => {
  const text = `# ours\n${early.pem}`.replaceAll('\n', '\r\n');
  expect(extendBundle(text, [early], before)).toBe(text);
});

test('a CA stays until it expires, and a new one follows it', () => {
  expect(extendBundle(early.pem, [late], before)).toBe(early.pem + late.pem);
  expect(extendBundle(early.pem + late.pem, [early], early.expires)).toBe(late.pem);
});

test('a damaged certificate is noticed, and a key is never taken for one', () => {
  const damaged = early.pem.replace(/\n.{8}/, '\n');
  expect([late.pem, late.pem + damaged, 'words'].map(holdsCertificates)).toEqual([true, false, false]);
  expect(certificatesIn(late.pem.replaceAll('CERTIFICATE', 'PRIVATE KEY'))).toEqual([]);
});
