import { combinedProgram, settingsWithin } from './combined-settings';
import { parseSettings, UsageError } from './settings';

const image = { value: 'image', description: 'An image', default: 'stock' };
const assemble = (flags) => {
  if (flags.get('image') === 'bad') throw new UsageError('--image must be good');
};
const APPS = [
  { name: 'a', flags: { image: { ...image, aliases: ['OLD_IMAGE'] } }, assemble },
  { name: 'b-c', flags: { image }, isUnsharded: true, assemble },
];

function settingsOf(args, env = {}) {
  const all = parseSettings(combinedProgram(APPS), args, env);
  return APPS.map((app) => settingsWithin(all, app)).map(({ flags, shards, logLevel }) =>
    [flags.get('image'), shards, logLevel].join(' '),
  );
}

test.each([
  [[], {}, ['stock 4 info', 'stock 1 info']],
  [['--shards=8', '--log-level=warn', '--b-c.log-level=debug'], {}, ['stock 8 warn', 'stock 1 debug']],
  [['--a.image=x', '--a.shards', '2'], {}, ['x 2 info', 'stock 1 info']],
  [[], { OLD_IMAGE: 'old', PLINTH_B_C_IMAGE: 'y', PLINTH_IMAGE: 'unclear' }, ['old 4 info', 'y 1 info']],
])('the flags %j and the environment %j reach the apps that they name', (args, env, expected) => {
  expect(settingsOf(args, env)).toEqual(expected);
});

test.each([
  ['--image=x', "unknown option '--image=x'"],
  ['--a.listen=:1', "unknown option '--a.listen=:1'"],
  ['--b-c.shards=2', '--b-c.shards must be 1, not "2"'],
  ['--a.image=bad', '--a.image must be good'],
])('%s is refused under the name that was typed', (flag, message) => {
  expect(() => settingsOf([flag])).toThrow(message);
});
