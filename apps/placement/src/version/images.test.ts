import { resolveImage, runsImage } from './images';

const version = (targetVersion, recorded = {}, custom) => ({
  kind: 'OpenStackVersion',
  metadata: { name: 'cloud' },
  spec: { targetVersion, customContainerImages: { placementAPIImage: custom } },
  status: {
    containerImageVersionDefaults: Object.fromEntries(
      Object.entries(recorded).map(([name, image]) => [name, { placementAPIImage: image }]),
    ),
  },
});

test.each([
  ['the release has the default image', version('2', { 1: 'old' }), '2', 'new'],
  ['an earlier target keeps the image recorded for it', version('1', { 1: 'old' }), '2', 'old'],
  ['a custom image wins', version('2', {}, 'mine'), '2', 'mine'],
  ['an unknown target has none, custom or not', version('3', {}, 'mine'), '2', undefined],
  ['a name that every object has is unknown too', version('constructor'), '2', undefined],
  ['without a release, any new target has the default', version('7'), undefined, 'new'],
  ['without a release, a recorded image stays', version('1', { 1: 'old' }), undefined, 'old'],
])('%s', (_name, given, release, image) => {
  const resolution = resolveImage(given, { release, images: { given: 'new', initial: 'initial' } }, 'none');
  expect([resolution.image, resolution.outcome.kind]).toEqual([image, image ? 'ready' : 'stalled']);
});

const RAN = { image: 'ran' };

test.each([
  ['a new control plane has the initial image', version('1'), {}, 'none', 'initial'],
  ['a recorded image stays', version('1', { 1: 'old' }), {}, RAN, 'old'],
  ['a recorded image stays under its release too', version('1', { 1: 'old' }), { release: '1' }, RAN, 'old'],
  ['a new target has the initial image', version('2', { 1: 'old' }), {}, RAN, 'initial'],
  ['a lost record is made from the image that ran', version('1'), {}, RAN, 'ran'],
  ['so it is for an earlier target', version('1'), { release: '2' }, RAN, 'ran'],
  ['no image is chosen until the history is known', version('1'), {}, 'unknown', undefined],
  ['a custom image needs no history', version('1', {}, 'mine'), {}, 'unknown', 'mine'],
  ['a given image replaces the one that ran', version('1'), { given: 'new' }, RAN, 'new'],
  [
    'with its release it replaces the record',
    version('1', { 1: 'old' }),
    { given: 'new', release: '1' },
    RAN,
    'new',
  ],
])('%s', (_name, object, { release, given }, history, image) => {
  const resolution = resolveImage(object, { release, images: { given, initial: 'initial' } }, history);
  expect([resolution.image, resolution.outcome.kind]).toEqual([image, 'ready']);
});

test.each([
  ['equal images', {}, 'a', 'a', true],
  ['different images', {}, 'a', 'b', false],
  ['two absent images', {}, undefined, undefined, false],
  ['a disabled section', { enabled: false }, undefined, 'b', true],
])('whether %s match', (_name, placement, running, target, expected) => {
  expect(
    runsImage({ spec: { placement }, status: { containerImages: { placementAPIImage: running } } }, target),
  ).toBe(expected);
});
