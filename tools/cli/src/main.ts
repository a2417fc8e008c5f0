import { basename } from 'node:path';
import { messageOf } from '@plinth/runtime';
import { CommanderError } from 'commander';
import { candidates } from './commands/completion';
import { createProgram } from './program';

const [, script = '', ...args] = process.argv;
const name = basename(script).startsWith('kubectl-') ? 'kubectl plinth' : 'plinth';
const program = createProgram(name, (code) => (process.exitCode = code));

// The reader has closed the pipe, as `head` does.
process.stdout.on('error', () => process.exit());

if (args[0] === '__complete') {
  for (const word of candidates(program, args.slice(1))) console.log(word);
} else {
  program.parseAsync(args, { from: 'user' }).catch((error: unknown) => {
    // Commander has said what is wrong, or printed the help that was asked for.
    if (!(error instanceof CommanderError)) console.error(`error: ${messageOf(error)}`);
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  });
}
