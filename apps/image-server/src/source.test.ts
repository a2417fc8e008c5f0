import { networksOn } from './routes';
import { sourceOf } from './source';

test.each([
  ['http://a/b/os.qcow2', 'os.qcow2', undefined],
  ['http://a/os.raw.GZ?signature=x.xz', 'os.raw', 'gz'],
  ['https://a/my%20os:*.img.xz', 'my_os__.img', 'xz'],
  ['http://a/.hidden', 'hidden', undefined],
  ['http://a/', 'image', undefined],
])('%s is served as %s', (url, name, packing) => {
  expect(sourceOf(url)).toMatchObject({ name, packing });
});

test('a login moves from the URL to a header, with its escapes read', () => {
  expect(sourceOf('https://me:p%40ss%c3%a9@a/os')).toMatchObject({
    url: 'https://a/os',
    authorization: `Basic ${Buffer.from('me:p@ssé').toString('base64')}`,
  });
});

test("an interface's networks leave out its default route and the routes through a gateway", () => {
  const line = (...fields) => fields.join('\t');
  const table = [
    line('Iface', 'Destination', 'Gateway ', 'Flags', 'RefCnt', 'Use', 'Metric', 'Mask'),
    line('br0', '00000000', '00000000', '0001', 0, 0, 0, '00000000'),
    line('br0', '006433C6', '010200C0', '0003', 0, 0, 0, '00FFFFFF'),
    line('br0', '000200C0', '00000000', '0001', 0, 0, 0, '00FFFFFF'),
    line('br1', '007100CB', '00000000', '0001', 0, 0, 0, '00FFFFFF'),
  ].join('\n');
  expect(networksOn('br0', table)).toEqual(['192.0.2.0']);
});
