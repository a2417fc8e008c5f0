import { hash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { imagePathOf } from '@plinth/api-director';
import { until } from '@plinth/lab';
import { pino } from 'pino';
import { Agent } from 'undici';
import { imageRoutes } from '../src/io/server';
import { Store } from '../src/io/store';
import { sourceOf } from '../src/source';

const IMAGE = Buffer.from(Array.from({ length: 3000 }, (_, index) => hash('sha256', `${index}`)).join(''));
const OTHER = Buffer.from(IMAGE).reverse();
/** `printf 'an image' | xz` */
const XZ = Buffer.from(
  '/Td6WFoAAATm1rRGAgAhARYAAAB0L+WjAQAHYW4gaW1hZ2UAZCW3KqHFGJAAASAIuxnZux+2830BAAAAAARZWg==',
  'base64',
);

const cleanups = [];
afterEach(() => Promise.all(cleanups.splice(0).map((cleanup) => cleanup())));

/** An answer that honours `Range` and `If-Range`, and breaks off after `limit` bytes. */
const file =
  (content, { limit = Infinity, version = { etag: '"1"' }, checksVersion = true } = {}) =>
  async ({ headers }, response, folder) => {
    const isSame = !checksVersion || Object.values(version).includes(headers['if-range']);
    const start = headers.range && isSame ? Number(/\d+/.exec(headers.range)[0]) : 0;
    if (start >= content.length && start > 0) return response.writeHead(416).end();
    response.writeHead(start ? 206 : 200, {
      ...version,
      'content-length': content.length - start,
      ...(start && { 'content-range': `bytes ${start}-${content.length - 1}/${content.length}` }),
    });
    if (start + limit >= content.length) return response.end(content.subarray(start));
    response.write(content.subarray(start, start + limit));
    await until(() => expect(statSync(join(folder, 'download')).size).toBe(start + limit));
    response.destroy();
  };
const status = (code, headers) => (_request, response) => response.writeHead(code, headers).end('no');

/** A store, and an origin on loopback that gives these answers in turn and then repeats the last. */
async function setUp(...answers) {
  const ranges = [];
  const origin = createServer((request, response) => {
    answers[Math.min(ranges.length, answers.length - 1)](request, response, folder);
    ranges.push(request.headers.range);
  });
  await once(origin.listen(0, '127.0.0.1'), 'listening');
  const folder = mkdtempSync(join(tmpdir(), 'plinth-images-'));
  const dispatcher = new Agent();
  cleanups.push(
    () => origin.close().closeAllConnections(),
    () => dispatcher.destroy(),
    () => rmSync(folder, { recursive: true }),
  );
  const fill = (name = 'os.img') =>
    new Store(folder).fill(
      sourceOf(`http://127.0.0.1:${origin.address().port}/${name}`),
      '127.0.0.1',
      dispatcher,
      pino({ level: 'silent' }),
    );
  return { fill, folder, ranges };
}

const shaOf = (content) => hash('sha256', content);
const resumed = expect.stringMatching(/^bytes=[1-9]\d*-$/);

test.each([
  ['os.img', IMAGE, IMAGE],
  ['os.img.gz', gzipSync(IMAGE), IMAGE],
  ['os.img.xz', XZ, 'an image'],
])('%s is downloaded once, however often the fetch runs', async (name, content, image) => {
  const { fill, folder, ranges } = await setUp(file(content));
  const served = { address: '127.0.0.1', name: 'os.img', sha256: shaOf(image) };
  expect([await fill(name), await fill(name), await new Store(folder).served()]).toEqual([
    served,
    served,
    served,
  ]);
  expect([ranges.length, shaOf(readFileSync(join(folder, 'image')))]).toEqual([1, shaOf(image)]);
});

test.each([[{ etag: '"1"' }], [{ etag: 'W/"1"', 'last-modified': 'Thu, 01 Jan 2026 00:00:00 GMT' }]])(
  'a download that keeps breaking off is resumed, with %j',
  async (version) => {
    const { fill, ranges } = await setUp(file(IMAGE, { limit: 70_000, version }));
    expect((await fill()).sha256).toBe(shaOf(IMAGE));
    expect(ranges).toEqual([undefined, 'bytes=70000-', 'bytes=140000-']);
  },
);

test('a later run goes on where a failed one ended', async () => {
  const { fill, ranges } = await setUp(file(IMAGE, { limit: 70_000 }), status(503), file(IMAGE));
  await expect(fill()).rejects.toThrow('the server answered 503');
  expect((await fill()).sha256).toBe(shaOf(IMAGE));
  expect(ranges).toEqual([undefined, resumed, resumed]);
});

test.each([
  ['says so', file(OTHER, { version: { etag: '"2"' } }), OTHER],
  ['ignores If-Range', file(OTHER, { version: { etag: '"2"' }, checksVersion: false }), OTHER],
  ['has a shorter one', file(OTHER.subarray(0, 9), { checksVersion: false }), OTHER.subarray(0, 9)],
])(
  'a file that changes meanwhile is not mixed with the old one, where the server %s',
  async (_name, next, image) => {
    const { fill } = await setUp(file(IMAGE, { limit: 70_000 }), next);
    expect((await fill()).sha256).toBe(shaOf(image));
  },
);

test('a server that gives no version is asked for the whole file again, and not for ever', async () => {
  const { fill, ranges } = await setUp(file(IMAGE, { limit: 70_000, version: {} }));
  await expect(fill()).rejects.toThrow('other side closed');
  expect(ranges).toEqual([undefined, undefined]);
});

test.each([
  ['os.img', status(404), 'the server answered 404'],
  ['os.img', status(200, { 'content-type': 'text/html; charset=utf-8' }), 'with a web page'],
  ['os.img', status(200, { 'content-length': 2 ** 40 }), 'larger than 100 GiB'],
  ['os.img', file(Buffer.alloc(0)), 'it is empty'],
  ['os.img.gz', file(gzipSync(IMAGE).subarray(0, 5000)), 'cannot be unpacked as gz'],
  ['os.img.xz', file(XZ.subarray(0, -20)), 'cannot be unpacked as xz: it ends too early'],
  ['os.img.xz', file(IMAGE), 'cannot be unpacked as xz: it is not an xz file'],
])(
  'a bad answer for %s leaves no image, and the next run takes a good one (%#)',
  async (name, bad, cause) => {
    const good = { 'os.img': IMAGE, 'os.img.gz': gzipSync(IMAGE), 'os.img.xz': XZ }[name];
    const { fill, folder } = await setUp(bad, file(good));
    await expect(fill(name)).rejects.toThrow(cause);
    expect(readdirSync(folder)).not.toContain('image');
    expect((await fill(name)).sha256).toBe(shaOf(good === XZ ? 'an image' : IMAGE));
  },
);

test('the image is served with its size, ranges and checksums, and no other file is', async () => {
  const { fill, folder } = await setUp(file(IMAGE));
  const served = await fill();
  const app = imageRoutes(folder, served);
  cleanups.push(() => app.close());
  const origin = await app.listen({ host: '127.0.0.1', port: 0 });
  const url = origin + imagePathOf(served);
  const textAt = async (...args) => (await fetch(...args)).text();
  expect((await fetch(url, { method: 'HEAD' })).headers.get('content-length')).toBe(`${IMAGE.length}`);
  expect({
    whole: await textAt(url),
    part: await textAt(url, { headers: { range: 'bytes=10-19' } }),
    sha256: await textAt(`${url}.sha256sum`),
    md5: await textAt(`${url}.md5sum`),
    other: (await fetch(url.replace('os.img', 'served.json'))).status,
  }).toEqual({
    whole: IMAGE.toString(),
    part: IMAGE.subarray(10, 20).toString(),
    sha256: `${shaOf(IMAGE)}  os.img\n`,
    md5: `${hash('md5', IMAGE)}  os.img\n`,
    other: 404,
  });
});
