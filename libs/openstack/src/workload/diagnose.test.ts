import { causeInLog } from './diagnose';

const logged = (text) => `2026-01-01 10:00:00.123 7 ERROR keystone ${text}`;

test.each([
  [
    "a traceback, followed by Python's noise at exit",
    [
      logged('  raise'),
      logged('sqlalchemy.exc.OperationalError: denied'),
      logged('(Background)'),
      'Exception ignored in: x',
      'AttributeError: noise',
    ],
    'sqlalchemy.exc.OperationalError: denied',
  ],
  ['a last line that is only colour', [logged('no such table'), logged('\u001b[00m')], 'no such table'],
  [
    "Apache's log",
    ['[Thu Jan 01 10:00:00 2026] [ssl:emerg] [pid 1] AH02572: no certificate'],
    'AH02572: no certificate',
  ],
  [
    'a directive that Apache cannot read, which may hold a secret',
    ['AH00526: Syntax error on line 2 of /etc/a.conf:', "Invalid command 'client-pw-1', perhaps misspelled"],
    "Syntax error on line 2 of /etc/a.conf; the pod's log says more",
  ],
])('the cause in %s', (_name, lines, cause) => {
  expect(causeInLog(lines.join('\n'))).toBe(cause);
});
